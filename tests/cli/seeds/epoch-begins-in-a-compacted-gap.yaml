about: A deposed leader follows one that copied a compacted log, and so cannot be told where their epochs part.
kafka: "3.6"
seed: 7
cluster: {brokers: 4, controllers: combined, config: {auto.create.topics.enable: false, leader.imbalance.check.interval.seconds: 10, log.cleaner.backoff.ms: 1000, min.insync.replicas: 2, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 3, replicas: 3, config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0.01, segment.ms: 1000}}
producers:
  p0: {topic: orders, records: [{key: k4}, {key: k4}, {key: k2}, {key: k5}, {key: k2, value: null}, {key: k7}, {key: k7}, {key: k1, value: null}, {key: k1}, {key: k0, value: null}, {key: k3}, {key: k1, value: null}, {key: k1, value: null}, {key: k4}, {key: k3}, {key: k7}, {key: k3}, {key: k2}, {key: k5}, {key: k7}, {key: k1}, {key: k7, value: null}, {key: k6, value: null}, {key: k0}, {key: k0}, {key: k7}, {key: k6}, {key: k5}, {key: k5, value: null}, {key: k0, value: null}, {key: k2}, {key: k0}, {key: k5, value: null}, {key: k5, value: null}, {key: k3}, {key: k3}, {key: k7}, {key: k1}, {key: k0}, {key: k5, value: null}, {key: k1}, {key: k1, value: null}, {key: k6}, {key: k3, value: null}, {key: k2}, {key: k4}, {key: k0}, {key: k0}, {key: k3}, {key: k0, value: null}, {key: k6}, {key: k6}, {key: k6}, {key: k1, value: null}, {key: k2}, {key: k2}, {key: k4}, {key: k2}, {key: k2}, {key: k0, value: null}, {key: k3}, {key: k4}, {key: k2}, {key: k0}, {key: k3}, {key: k0}, {key: k2}, {key: k0}, {key: k0}, {key: k2, value: null}, {key: k4, value: null}, {key: k3, value: null}, {key: k2}, {key: k6}, {key: k5}, {key: k2, value: null}, {key: k1}, {key: k6}, {key: k1, value: null}, {key: k1}, {key: k7}, {key: k6}, {key: k1}, {key: k2}, {key: k3}, {key: k7}, {key: k6}, {key: k7}, {key: k0}, {key: k6, value: null}, {key: k4}, {key: k7}, {key: k0, value: null}, {key: k4}, {key: k5}, {key: k7}, {key: k0}, {key: k0, value: null}, {key: k7}, {key: k6}, {key: k6}, {key: k4, value: null}, {key: k1}, {key: k3}, {key: k5}], every: 300ms, config: {acks: all, delivery.timeout.ms: 8000, enable.idempotence: true, linger.ms: 50, request.timeout.ms: 2000}}
steps:
  - {at: 8s, add_broker: broker-5}
  - {after: 1s, reassign: [{partition: orders-0, to: [5, 1, 2]}, {partition: orders-1, to: [5, 1, 2]}, {partition: orders-2, to: [5, 1, 2]}]}
meanwhile:
  - {at: 8100ms, pause: broker-1, for: 33571ms, max_down: 1}
  - {after: 40s, pause: leader of orders-1, for: 10s, max_down: 1}
settle: 6m
expect: {violations: 0, lost: 0, dropped: any}
