about: A second process joins under the static id of the first, which is fenced.
kafka: "3.9"
topics: {orders: {partitions: 2, replicas: 3}}
producers:
  shop: {topic: orders, count: 400, every: 100ms}
consumers:
  blue: {topics: [orders], config: {group.id: gateway, group.instance.id: pod-0, auto.offset.reset: earliest}}
  green: {topics: [orders], start: 17s, config: {group.id: gateway, group.instance.id: pod-0, auto.offset.reset: earliest}}
expect: {errors.FENCED_INSTANCE_ID: "> 0", exits: 1}
