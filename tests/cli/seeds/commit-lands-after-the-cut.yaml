about: A stopping member's commit is held up until after the log was cut. Its group has skipped nothing yet.
kafka: "2.5"
seed: 5
cluster: {brokers: 3, config: {auto.create.topics.enable: false, group.initial.rebalance.delay.ms: 0, log.cleaner.backoff.ms: 1000, min.insync.replicas: 2, offsets.topic.num.partitions: 1, replica.lag.time.max.ms: 2000, transaction.state.log.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 1, config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0.01, min.insync.replicas: 1, segment.ms: 1000}}
producers:
  p0: {topic: orders, count: 8, every: 300ms, keys: 3, config: {acks: all, enable.idempotence: true}}
consumers:
  c0: {topics: [orders], commit: before, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {at: 8s, stop: c0}
meanwhile:
  - {at: 1s, wipe: {host: broker-3, dir: /tmp/kafka-logs}, for: 1s, max_down: 3}
  - {after: 1s, wipe: {host: leader of orders-0, dir: /tmp/kafka-logs}, for: 200ms, max_down: 3}
settle: 6m
expect: {violations: 0, lost: any, skipped: 0, unprocessed: 1}
