about: A consumer seeks past a batch that it has retried, and closes while the check of that position waits behind a fetch.
kafka: "3.9"
seed: 10
network: {latency: 2ms, jitter: 2ms}
cluster: {brokers: 3, controllers: combined, mode: zookeeper, config: {auto.create.topics.enable: false, group.initial.rebalance.delay.ms: 1000, leader.imbalance.check.interval.seconds: 20, min.insync.replicas: 2, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, count: 26, every: 300ms, config: {acks: all, enable.idempotence: true}}
consumers:
  c0: {topics: [orders], instances: 2, fail: {every: 25}, on_error: {do: retry, backoff: 50ms, whole_batch: true}, config: {auto.offset.reset: latest}}
steps:
  - {at: 7400ms, stop: c0-2, for: 1s, max_down: 1}
settle: 6m
expect: {violations: 0, skipped: any, reprocessed: 1}
