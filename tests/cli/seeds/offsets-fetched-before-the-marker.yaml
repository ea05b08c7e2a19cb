about: Before KIP-447 a member that rejoins may fetch its offsets before its own last transaction has its marker.
kafka: "2.3"
seed: 5
cluster: {brokers: 3, config: {auto.create.topics.enable: false, min.insync.replicas: 2, offsets.topic.num.partitions: 1, replica.lag.time.max.ms: 10000, transaction.state.log.num.partitions: 1, zookeeper.session.timeout.ms: 20000}}
topics:
  orders: {partitions: 3, replicas: 3}
  invoices: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, count: 5, every: 500ms, keys: 3, on_error: {do: resend}, client: librdkafka, config: {enable.idempotence: true, message.timeout.ms: 8000, request.required.acks: all}}
consumers:
  pipe: {topics: [orders], instances: 3, process: 5ms, output: {topic: invoices, config: {transactional.id: pipe}}, config: {auto.offset.reset: earliest, isolation.level: read_committed}}
  reader: {topics: [invoices], workers: {count: 2, queue: 10, commit: queued}, client: librdkafka, config: {auto.offset.reset: earliest}}
steps:
  - {at: 1s, isolate: broker-3, for: 35s, max_down: 1}
  - {after: 20s, isolate: pipe-1, for: 20s, max_down: 1}
settle: 6m
expect: {violations: 0}
