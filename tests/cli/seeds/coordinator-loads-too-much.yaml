about: A coordinator answers from records that it loaded before they were replicated, and they are lost.
kafka: "2.8.0"
seed: 5
network: {latency: 10ms, jitter: 10ms}
cluster: {brokers: 3, config: {auto.create.topics.enable: false, group.initial.rebalance.delay.ms: 0, min.insync.replicas: 2, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 3, replicas: 3, config: {flush.messages: 1}}
  invoices: {partitions: 2, replicas: 3}
producers:
  p0: {topic: orders, count: 60, every: 100ms, config: {acks: all, enable.idempotence: true}}
consumers:
  c0: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
  pipe: {topics: [orders], instances: 2, output: {topic: invoices, config: {transaction.timeout.ms: 10000, transactional.id: pipe}}, client: librdkafka, config: {auto.offset.reset: earliest, group.instance.id: pipe, isolation.level: read_committed}}
  reader: {topics: [invoices], commit: after-batch, fail: {every: 7}, on_error: {do: retry, backoff: 50ms}, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {at: 2732ms, block: {from: broker-3, to: brokers}, for: 461ms, max_down: 3}
  - {after: 3595ms, stop: leader of invoices-0, for: 1s, max_down: 3}
  - {after: 3ms, block: {from: leader of invoices-0, to: brokers}, for: 1s, max_down: 3}
  - {after: 800ms, power_off: broker-1, for: 800ms, max_down: 3}
settle: 6m
expect: {violations: 0}
