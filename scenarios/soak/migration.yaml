about: A running group passes to the consumer protocol, back and over again, and misses nothing whatever befalls it or the cluster.
cluster: {brokers: 3, controllers: 3, config: {min.insync.replicas: 2, offsets.topic.num.partitions: 3}}
topics:
  orders: {partitions: 4, replicas: 3}
producers:
  shop: {topic: orders, count: 150, every: 400ms, keys: 20, config: {delivery.timeout.ms: 30m, max.block.ms: 30m}}
consumers:
  eager:
    instances: 2
    topics: [orders]
    commit: after-batch
    config: {group.id: billing, auto.offset.reset: earliest, partition.assignment.strategy: range}
  modern:
    topics: [orders]
    start: 10s
    commit: after-batch
    config: {group.id: billing, group.protocol: consumer, auto.offset.reset: earliest}
steps:
  - {at: 22s, stop: modern, for: 1s, optional: true}
  - {at: 35s, stop: modern, for: 10s, optional: true}
faults: {kinds: all, targets: [brokers, controllers, eager, modern], from: 5s, max: 6}
expect: {acked: 150, duplicated: 0, diverged: 0}
