about: Retention passes the start of an epoch, so a follower keeps other records below the log start. Nobody can read them.
kafka: "4.1"
seed: 6
network: {latency: 7ms, jitter: 7ms}
cluster: {brokers: 3, controllers: combined, config: {auto.create.topics.enable: false, group.initial.rebalance.delay.ms: 0, leader.imbalance.check.interval.seconds: 20, min.insync.replicas: 2, offsets.topic.num.partitions: 1, replica.lag.time.max.ms: 2000, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 3, config: {flush.messages: 1, retention.ms: 10000, segment.ms: 1000}}
producers:
  p0: {topic: orders, count: 90, every: 300ms, config: {acks: all, enable.idempotence: true, linger.ms: 50, request.timeout.ms: 5000}}
  p1: {topic: orders, count: 120, every: 300ms, config: {acks: all, batch.size: 200, delivery.timeout.ms: 1800000, enable.idempotence: true, linger.ms: 0, request.timeout.ms: 2000}}
consumers:
  c0: {topics: [orders], commit: after-record, client: librdkafka, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {when: next processing, not_before: 17775ms, partition: [leader of orders-0, broker-1], for: 37s, max_down: 1}
settle: 6m
expect: {lost: 0, skipped: any, violations: 0}
