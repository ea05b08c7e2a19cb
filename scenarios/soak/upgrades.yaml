about: Committed transactions are read once while the cluster goes from 3.9 to later releases, and its feature levels move.
kafka: "3.9"
cluster: {brokers: 3, controllers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop:
    topic: orders
    count: 200
    every: 600ms
    client: java 4.2
    send: outbox
    transaction: {size: 3, abort_every: 5}
    config: {delivery.timeout.ms: 30m, max.block.ms: 30m}
consumers:
  billing: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, isolation.level: read_committed}}
steps:
  - {at: 2s, upgrade: {host: all, to: "4.4"}, optional: true}
  - {set_features: {metadata.version: "4.4", eligible.leader.replicas.version: 1, transaction.version: 2}, optional: true}
faults:
  kinds: [upgrade, set_features, kill, power_off, stop, pause, isolate, partition, slow, wipe]
  targets: [brokers, controllers]
  from: 5s
  max: 8
expect: {duplicated: 0, aborted_reads: 0, diverged: 0}
