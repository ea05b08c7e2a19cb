about: A power cut takes a commit marker, the transaction is aborted instead, and the cleaner removes its record.
kafka: "3.6"
seed: 7
cluster: {brokers: 3, controllers: 3, config: {auto.create.topics.enable: false, log.cleaner.backoff.ms: 1000, min.insync.replicas: 2, num.replica.fetchers: 2, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 1}}
topics:
  orders: {partitions: 2, replicas: 2, config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0.01, segment.ms: 1000}}
  invoices: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, records: [{key: k0, value: null}, {key: k2}, {key: k4}, {key: k4}, {key: k0, value: null}, {key: k6}, {key: k3}, {key: k1}, {key: k0}], every: 500ms, transaction: {size: 1, abort_every: 3}, client: librdkafka, config: {enable.idempotence: true, request.required.acks: all, transactional.id: p0}}
consumers:
  pipe: {topics: [orders], process: 100ms, output: {topic: invoices, config: {transaction.timeout.ms: 10000, transactional.id: pipe}}, config: {auto.offset.reset: earliest, isolation.level: read_committed}}
meanwhile:
  - {at: 3652ms, power_off: follower of orders-1, for: 60ms, max_down: 3}
  - {after: 10ms, power_off: leader of invoices-0, for: 800ms, max_down: 3}
settle: 6m
expect: {violations: 0, lost: any, dropped: any, stuck: any}
