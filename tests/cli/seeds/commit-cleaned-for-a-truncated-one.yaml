about: KAFKA-13194 in the offsets topic. A coordinator cleans a commit away for one that it later truncates.
kafka: "2.8"
seed: 5
network: {latency: 10ms, jitter: 10ms}
cluster: {brokers: 4, controllers: combined, config: {auto.create.topics.enable: false, leader.imbalance.check.interval.seconds: 5, log.roll.ms: 10000, min.insync.replicas: 2, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1, zookeeper.session.timeout.ms: 20000}}
topics:
  orders: {partitions: 3, replicas: 3, config: {segment.ms: 2000}}
producers:
  p0: {topic: orders, count: 90, every: 500ms, keys: 20, transaction: {size: 1, abort_every: 2}, client: librdkafka, config: {enable.idempotence: true, request.required.acks: all, transactional.id: p0}}
consumers:
  c0: {topics: [orders], instances: 3, commit: before, fail: {every: 7}, on_error: {do: retry, backoff: 50ms}, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {at: 1054ms, isolate: leader of orders-1, for: 35959ms, max_down: 1}
  - {after: 40974ms, isolate: broker-3, for: 10s, max_down: 1}
  - {after: 11368ms, isolate: leader of orders-2, for: 24s, max_down: 1}
settle: 6m
expect: {violations: 0}
