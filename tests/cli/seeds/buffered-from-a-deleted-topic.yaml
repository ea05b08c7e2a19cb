about: A consumer works through what it buffered of a deleted topic, and goes on at that offset in the new one.
kafka: "4.2"
seed: 1
network: {latency: 4ms, jitter: 4ms}
cluster: {brokers: 3, config: {auto.create.topics.enable: false, eligible.leader.replicas.version: 0, group.initial.rebalance.delay.ms: 1000, log.cleaner.backoff.ms: 1000, min.insync.replicas: 1, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1}}
topics:
  orders: {partitions: 3, replicas: 3, config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0.01, segment.ms: 1000}}
  invoices: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, records: [{key: k1}, {key: k5}, {key: k2}, {key: k4}, {key: k7, value: null}, {key: k1}, {key: k3}, {key: k6}, {key: k2}, {key: k0, value: null}, {key: k4}, {key: k7}, {key: k1}, {key: k4, value: null}, {key: k6, value: null}, {key: k7, value: null}, {key: k3}, {key: k3}, {key: k1}, {key: k5}, {key: k2, value: null}, {key: k0, value: null}, {key: k6, value: null}, {key: k6}, {key: k4}, {key: k5, value: null}, {key: k7}, {key: k7}, {key: k0}, {key: k7}, {key: k3}, {key: k4}, {key: k7, value: null}, {key: k0, value: null}, {key: k7}, {key: k5}, {key: k3}, {key: k6}, {key: k7, value: null}, {key: k1}, {key: k1, value: null}, {key: k4, value: null}, {key: k2, value: null}, {key: k4}, {key: k6, value: null}], every: 100ms, config: {acks: all, batch.size: 200, enable.idempotence: false}}
consumers:
  pipe: {topics: [orders], output: {topic: invoices, config: {transactional.id: pipe}}, client: librdkafka, config: {auto.offset.reset: earliest, isolation.level: read_committed, session.timeout.ms: 6000}}
steps:
  - {at: 2s, delete_topic: orders}
  - {after: 1s, create_topic: {topic: orders, partitions: 3, replicas: 3, config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0.01, segment.ms: 1000}}}
until: 90s
settle: 6m
expect: {violations: 0, skipped: any}
