about: A new replica copies a compacted log and leads. It never saw the batch that a producer retries.
kafka: "3.9"
seed: 5
cluster: {brokers: 4, mode: zookeeper, config: {auto.create.topics.enable: false, group.initial.rebalance.delay.ms: 0, leader.imbalance.check.interval.seconds: 5, log.cleaner.backoff.ms: 1000, min.insync.replicas: 2, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 3, config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0.01, segment.ms: 1000}}
producers:
  p0: {topic: orders, records: [{key: k0}, {key: k5, value: null}, {key: k2}, {key: k1}, {key: k7}, {key: k4}, {key: k1, value: null}, {key: k2}, {key: k3}, {key: k5, value: null}, {key: k2, value: null}, {key: k5}, {key: k3, value: null}, {key: k7}, {key: k6, value: null}, {key: k5}, {key: k5, value: null}, {key: k0}, {key: k6}, {key: k2}, {key: k3}, {key: k3}, {key: k1}, {key: k2}, {key: k0, value: null}, {key: k3}, {key: k4}, {key: k4}, {key: k7, value: null}, {key: k7}, {key: k6}, {key: k1, value: null}, {key: k4}], every: 300ms, config: {acks: all, enable.idempotence: true, request.timeout.ms: 2000}}
steps:
  - {at: 7489ms, slow: {host: leader of orders-0, latency: 193ms}, for: 35s, max_down: 1}
  - {after: 1500ms, slow: {host: broker-2, latency: 1853ms}, for: 30s, max_down: 1}
  - {after: 30127ms, reassign: {partition: orders-0, to: [1, 3, 4]}}
settle: 6m
expect: {violations: 0}
