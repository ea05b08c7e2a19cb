about: A group moves to the other cluster on translated offsets. It may repeat work, but skips none.
clusters:
  a: {brokers: 3, config: {min.insync.replicas: 2, offsets.topic.num.partitions: 4}}
  b: {brokers: 3, config: {min.insync.replicas: 2, offsets.topic.num.partitions: 4}}
topics:
  a/orders: {partitions: 2, replicas: 3}
  b/orders: {partitions: 2, replicas: 3}
producers:
  shop: {topic: a/orders, count: 400, every: 100ms, keys: 10, config: {delivery.timeout.ms: 30m}}
mirrors:
  copier:
    from: a
    to: b
    topics: [orders]
    sync_offsets: {offset.lag.max: 5, emit.checkpoints.interval.seconds: 3, sync.group.offsets.interval.seconds: 4}
consumers:
  billing: {topics: [a/orders], commit: after-batch, config: {auto.offset.reset: earliest}}
  standby: {topics: [b/orders], start: 30s, commit: after-batch, config: {group.id: billing, auto.offset.reset: earliest}}
steps:
  - {at: 25s, stop: billing}
faults: {kinds: all, targets: [brokers, copier], from: 2s}
expect: {skipped: 0, lost: 0}
