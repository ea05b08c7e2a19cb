name: power-loss-unflushed
about: >
  An acknowledgement means that the replicas have a record in their page caches, not on their disks. That is enough
  while they fail one at a time. When all three share a power supply, the last seconds of acknowledged records go with it.
topics:
  orders: {replicas: 3, config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 200, every: 10ms, config: {acks: all}}
steps:
  - {when: shop.acked >= 200, power_off: brokers, for: 20s}
expect: {acked: 200, lost: "> 0"}
fix:
  topics: {orders: {config: {flush.messages: 1}}}
  expect: {acked: 200, lost: 0}
