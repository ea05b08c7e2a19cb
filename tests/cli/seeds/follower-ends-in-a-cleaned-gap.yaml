about: An unclean election cuts a compacted log just after a gap. A follower restarts with a shorter log, and has nothing to fetch.
kafka: "4.0"
seed: 10
cluster: {brokers: 3, config: {auto.create.topics.enable: false, log.cleaner.backoff.ms: 1000, min.insync.replicas: 2, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1, unclean.leader.election.enable: true}, features: {metadata.version: 3.3-IV3}}
topics:
  orders: {partitions: 1, replicas: 3, config: {cleanup.policy: compact, compression.type: lz4, delete.retention.ms: 2000, flush.messages: 1, min.cleanable.dirty.ratio: 0.01, segment.ms: 1000}}
  invoices: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, records: [{key: k0}, {key: k5}, {key: k5}, {key: k0, value: null}, {key: k0, value: null}, {key: k6}, {key: k0}, {key: k1}, {key: k1}], every: 300ms, config: {acks: all, batch.size: 200, enable.idempotence: false}}
consumers:
  pipe: {topics: [orders], output: {topic: invoices, config: {transaction.timeout.ms: 10000, transactional.id: pipe}}, client: librdkafka, config: {auto.offset.reset: earliest, isolation.level: read_committed, session.timeout.ms: 10000}}
steps:
  - {at: 1s, stop: leader of invoices-0, for: 1s, max_down: 3}
  - {after: 4ms, stop: leader of invoices-0, for: 1s, max_down: 3}
  - {after: 600ms, kill: leader of invoices-0, for: 1s, max_down: 3}
  - {when: next high watermark of invoices, partition: [broker-3, [brokers, controllers]], for: 10s, max_down: 3}
  - {when: next high watermark of invoices, pause: broker-2, for: 1s, max_down: 3}
  - {after: 500ms, stop: leader of invoices-0, for: 1s, max_down: 3}
settle: 6m
expect: {violations: 0, lost: 5}
