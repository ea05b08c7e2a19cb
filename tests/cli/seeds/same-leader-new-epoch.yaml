about: A reassignment gives the leader a new epoch, and the commit before a rebalance leaves the position out.
kafka: "3.9"
seed: 6
cluster: {brokers: 3, controllers: 3, config: {auto.create.topics.enable: false, log.cleaner.backoff.ms: 1000, min.insync.replicas: 2, offsets.topic.num.partitions: 1, replica.lag.time.max.ms: 2000, transaction.state.log.num.partitions: 1}}
topics:
  orders: {partitions: 1, replicas: 3, config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0.01, segment.ms: 1000}}
producers:
  p0: {topic: orders, records: [{key: k4, value: null}, {key: k4}, {key: k7, value: null}, {key: k2}, {key: k3, value: null}, {key: k3}, {key: k2}, {key: k7}, {key: k0}, {key: k7}, {key: k5}, {key: k1}, {key: k3}, {key: k7}, {key: k3}, {key: k3}, {key: k0}, {key: k1, value: null}, {key: k6}, {key: k7}, {key: k5}, {key: k1, value: null}, {key: k5}, {key: k0, value: null}, {key: k7, value: null}, {key: k7, value: null}, {key: k0}, {key: k2, value: null}, {key: k0, value: null}, {key: k7}, {key: k0, value: null}, {key: k3}, {key: k5}, {key: k2, value: null}, {key: k0}, {key: k7, value: null}, {key: k1}, {key: k3, value: null}, {key: k0, value: null}, {key: k1}, {key: k6}, {key: k1}, {key: k0}, {key: k7}, {key: k7}, {key: k7}, {key: k4}, {key: k1}, {key: k5, value: null}, {key: k5}, {key: k2, value: null}, {key: k5}, {key: k6}, {key: k6, value: null}, {key: k3}, {key: k3, value: null}, {key: k4}, {key: k3}, {key: k6}, {key: k2}], every: 20ms, config: {acks: all, enable.idempotence: true, linger.ms: 0, metadata.max.age.ms: 1000}}
consumers:
  c0: {topics: [orders], fail: {every: 7}, on_error: {do: retry, backoff: 50ms}, config: {auto.offset.reset: earliest, isolation.level: read_committed, session.timeout.ms: 10000}}
steps:
  - {at: 2s, add_broker: broker-4}
  - {after: 2s, reassign: {partition: orders-0, to: [4, 1, 2]}}
meanwhile:
  - {at: 500ms, add_partitions: {topic: orders, to: 3}}
settle: 6m
expect: {violations: 0}
