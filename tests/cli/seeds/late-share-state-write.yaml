about: A release that is retried reaches the share coordinator behind later writes, and takes the start offset back.
kafka: "4.2"
seed: 130
cluster: {brokers: 3, controllers: 3, config: {min.insync.replicas: 2, offsets.topic.num.partitions: 3, share.coordinator.state.topic.num.partitions: 3}}
topics:
  orders: {partitions: 2, replicas: 3}
groups:
  billing: {config: {share.auto.offset.reset: earliest}}
producers:
  shop: {topic: orders, count: 28, every: 300ms, config: {delivery.timeout.ms: 1800000}}
consumers:
  billing: {topics: [orders], share: true, process: 600ms, config: {max.poll.records: 1}}
steps:
  - {at: 6s, reject: follower of orders-0, for: 300ms, max_down: 1}
  - {when: next high watermark of orders, not_before: 1900ms, power_off: that host, for: 1s, max_down: 1}
expect: {violations: 0}
