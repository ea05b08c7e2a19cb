about: Share groups keep Kafka's promises while brokers, three controllers and their members are all under fault.
cluster:
  brokers: 3
  controllers: 3
  config: {min.insync.replicas: 2, offsets.topic.num.partitions: 3, share.coordinator.state.topic.num.partitions: 3}
topics:
  orders: {partitions: 2, replicas: 3}
groups:
  billing: {config: {share.auto.offset.reset: earliest}}
  mail: {config: {share.auto.offset.reset: earliest, share.record.lock.duration.ms: 15s}}
producers:
  # With keys, each partition has its first batch before any fault can bring on KAFKA-15591.
  shop: {topic: orders, count: 150, every: 300ms, keys: 20, config: {delivery.timeout.ms: 30m}}
consumers:
  billing: {topics: [orders], share: true, instances: 3, process: 20ms}
  mail:
    topics: [orders]
    share: true
    instances: 2
    process: 5ms
    commit: after-batch
    fail: {every: 20}
    on_error: retry
    config: {share.acquire.mode: record_limit, max.poll.records: 4}
faults: {kinds: all, targets: [brokers, controllers, billing, mail], from: 5s, max: 6}
# Faults alone can use up a record's deliveries. One that is passed over short of them is a violation.
expect: {acked: 150, duplicated: 0, diverged: 0, skipped: any}
