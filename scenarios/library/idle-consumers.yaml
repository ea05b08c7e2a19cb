name: idle-consumers
x-chapter: Consuming
about: >
  "More consumers work off a backlog faster."

  A partition has one reader in a group. Six instances on two partitions leave four with nothing to do, and the
  backlog grows as if there were two.

  Give the topic as many partitions as it will ever need readers.
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop: {topic: orders, count: 1000, every: 20ms, keys: 600, start: 10s}
consumers:
  billing: {topics: [orders], instances: 6, process: 80ms, config: {auto.offset.reset: earliest}}
expect: {idle_instances: 4, max_delay: "> 15s"}
fix:
  topics:
    orders: {partitions: 6}
  expect: {idle_instances: 0, max_delay: "< 3s"}
