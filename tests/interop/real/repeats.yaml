about: Three nodes lose records under faults of the network, a process and the power.
cluster: {brokers: 3, controllers: combined, config: {offsets.topic.num.partitions: 3}}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  shop: {topic: orders, count: 150, every: 100ms, config: {acks: 1}}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - {at: 4s, slow: {host: broker-3, latency: 5ms, jitter: 5ms, loss: 2%}, for: 3s}
  - {at: 8s, partition: [broker-1, [broker-2, broker-3]], for: 3s}
  - {at: 9s, power_off: broker-1, for: 12s}
expect: {lost: "> 0", reprocessed: any, repeated: any, skipped: any}
