about: A group passes to the consumer protocol again before the rebalance of its way back, and a partition has two owners.
kafka: "4.1"
seed: 5
cluster: {config: {offsets.topic.num.partitions: 1}}
topics: {orders: {partitions: 2}}
producers:
  shop: {topic: orders, count: 100, every: 100ms, keys: 10}
consumers:
  old:
    topics: [orders]
    process: 200ms
    config: {group.id: billing, auto.offset.reset: earliest, partition.assignment.strategy: cooperative-sticky}
  new:
    topics: [orders]
    commit: after-batch
    start: 6s
    config: {group.id: billing, group.protocol: consumer, auto.offset.reset: earliest}
steps:
  - {at: 7166ms, stop: new, for: 5ms}
  - {at: 7557ms, stop: new}
expect: {reprocessed: "> 0", violations: 0}
