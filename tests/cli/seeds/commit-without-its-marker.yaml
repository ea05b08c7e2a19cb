about: An unclean leader of the offsets topic has a transaction's commit, and lacks its marker.
kafka: "4.2"
seed: 3
cluster: {brokers: 3, config: {auto.create.topics.enable: false, eligible.leader.replicas.version: 0, group.initial.rebalance.delay.ms: 0, min.insync.replicas: 2, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1, transaction.version: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 3, replicas: 3, config: {flush.messages: 1}}
  invoices: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, count: 19, every: 100ms, keys: 20, on_error: {do: resend}, config: {acks: 0, enable.idempotence: false}}
consumers:
  c0: {topics: [orders], process: 5ms, commit: before, fail: {every: 7}, on_error: {do: retry, backoff: 50ms}, client: librdkafka, config: {auto.offset.reset: earliest, enable.auto.commit: false, isolation.level: read_committed, session.timeout.ms: 10000}}
  pipe: {topics: [orders], output: {topic: invoices, config: {transactional.id: pipe}}, config: {auto.offset.reset: earliest, isolation.level: read_committed, max.poll.records: 1, session.timeout.ms: 6000}}
  reader: {assign: [invoices-0], process: 100ms, commit: before, config: {auto.offset.reset: earliest, enable.auto.commit: false, isolation.level: read_committed, session.timeout.ms: 10000}}
steps:
  - {at: 1329ms, power_off: broker-2, for: 1s, max_down: 3}
  - {when: next high watermark of orders, kill: leader of orders-2, for: 1s, max_down: 3}
  - {when: next high watermark of orders, power_off: broker-1, for: 1s, max_down: 3}
settle: 6m
expect: {violations: 0, lost: any, skipped: any}
