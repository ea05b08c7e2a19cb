about: librdkafka commits its stored offset at a handover, though it has just sought back.
kafka: "2.3"
seed: 7
clusters:
  a: {brokers: 3, controllers: combined, config: {log.dirs: "/a,/b", min.insync.replicas: 2, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 3}}
  b: {brokers: 3, config: {group.initial.rebalance.delay.ms: 0, min.insync.replicas: 2, num.replica.fetchers: 2, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3}}
topics:
  a/orders: {partitions: 1, replicas: 3, config: {segment.ms: 2000}}
  b/orders: {partitions: 1, replicas: 3, config: {segment.ms: 2000}}
producers:
  p0: {topic: a/orders, count: 26, every: 20ms, transaction: {size: 10}, config: {acks: all, enable.idempotence: true, transactional.id: p0}}
consumers:
  c0: {topics: [b/orders], instances: 2, fail: {every: 25}, on_error: {do: retry, backoff: 50ms}, client: librdkafka, config: {auto.offset.reset: earliest, isolation.level: read_committed}}
mirrors:
  copier: {from: a, to: b, topics: [orders], transactional: true, output: {config: {transactional.id: copier}}, config: {isolation.level: read_committed}}
settle: 6m
expect: {skipped: 1, reprocessed: 0}
