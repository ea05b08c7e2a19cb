about: By KAFKA-13194 the cleaner removes a tombstone for a value above the high watermark, which is then truncated.
kafka: "2.8"
seed: 2
cluster: {brokers: 4, controllers: 3, config: {auto.create.topics.enable: false, leader.imbalance.check.interval.seconds: 5, log.cleaner.backoff.ms: 1000, min.insync.replicas: 1, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3, zookeeper.session.timeout.ms: 5000}}
topics:
  orders: {partitions: 1, replicas: 3, config: {cleanup.policy: compact, compression.type: lz4, min.cleanable.dirty.ratio: 0.01, segment.ms: 1000}}
  invoices: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, records: [{key: k7, value: null}, {key: k6}, {key: k1, value: null}, {key: k1}, {key: k5}, {key: k4, value: null}, {key: k7}, {key: k4}, {key: k2, value: null}, {key: k6}, {key: k6}, {key: k1}, {key: k2}, {key: k7, value: null}, {key: k2}, {key: k0, value: null}, {key: k0, value: null}, {key: k7, value: null}, {key: k4}, {key: k4}, {key: k3}, {key: k4}, {key: k4}, {key: k5}, {key: k7}, {key: k3}, {key: k7}, {key: k0, value: null}, {key: k0}, {key: k0, value: null}], every: 500ms, client: librdkafka, config: {enable.idempotence: false, message.timeout.ms: 8000, request.required.acks: 0}}
consumers:
  c0: {topics: [orders], commit: after-record, config: {auto.offset.reset: earliest, enable.auto.commit: false, max.poll.records: 1}}
  pipe: {topics: [orders], instances: 2, output: {topic: invoices, config: {transaction.timeout.ms: 10000, transactional.id: pipe}}, config: {auto.offset.reset: latest, isolation.level: read_committed}}
steps:
  - {at: 2s, stop: pipe}
  - {after: 2s, start: pipe}
meanwhile:
  - {at: 4s, pause: coordinator of c0, for: 10s, max_down: 3}
  - {when: next high watermark of orders, pause: c0-1, for: 1s, max_down: 3}
  - {when: next group change of pipe, pause: that host, for: 5s, max_down: 3}
  - {when: next group change of pipe, pause: that host, for: 48s, max_down: 3}
settle: 6m
expect: {violations: 0, lost: any, skipped: any, tombstone-reaches-consumers: 1}
