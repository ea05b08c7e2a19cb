about: A late reader gets each committed record from the object store, whatever befalls the store, the brokers or the controllers.
cluster:
  brokers: 3
  controllers: 3
  config:
    min.insync.replicas: 2
    remote.log.storage.system.enable: true
    remote.log.manager.task.interval.ms: 2s
    log.retention.check.interval.ms: 2s
    log.initial.task.delay.ms: 1s
    offsets.topic.num.partitions: 3
    transaction.state.log.num.partitions: 3
topics:
  orders:
    partitions: 2
    replicas: 3
    config: {remote.storage.enable: true, segment.ms: 3s, local.retention.ms: 4s}
producers:
  shop:
    topic: orders
    count: 150
    every: 400ms
    keys: 20
    send: outbox
    transaction: {size: 3, abort_every: 5}
    config: {delivery.timeout.ms: 30m, max.block.ms: 30m}
consumers:
  audit:
    topics: [orders]
    start: 45s
    commit: after-batch
    config: {auto.offset.reset: earliest, isolation.level: read_committed}
faults: {kinds: all, targets: [brokers, controllers, object-store, audit], from: 5s, max: 6}
expect: {expired: 0, aborted_reads: 0, diverged: 0}
