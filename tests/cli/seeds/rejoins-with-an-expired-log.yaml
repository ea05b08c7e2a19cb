about: An unclean leader's own records expire. It rejoins with an empty log, and later leads again.
kafka: "3.9"
seed: 5
network: {latency: 10ms, jitter: 10ms}
cluster: {brokers: 3, controllers: 3, config: {auto.create.topics.enable: false, broker.session.timeout.ms: 20000, leader.imbalance.check.interval.seconds: 5, min.insync.replicas: 1, offsets.topic.num.partitions: 3, replica.high.watermark.checkpoint.interval.ms: 30000, replica.lag.time.max.ms: 2000, transaction.state.log.num.partitions: 3, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 3, config: {retention.ms: 10000, segment.ms: 1000}}
  invoices: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, count: 105, every: 100ms, config: {acks: all, batch.size: 2000, enable.idempotence: false, max.in.flight.requests.per.connection: 1, request.timeout.ms: 5000}}
consumers:
  c0: {topics: [orders], instances: 2, client: librdkafka, config: {auto.offset.reset: latest, isolation.level: read_committed, partition.assignment.strategy: cooperative-sticky}}
  pipe: {topics: [orders], output: {topic: invoices, config: {transaction.timeout.ms: 10000, transactional.id: pipe}}, start: 10s, config: {auto.offset.reset: earliest, isolation.level: read_committed}}
steps:
  - {at: 4358ms, stop: leader of orders-0, for: 4580ms, max_down: 3}
  - {after: 3ms, partition: [leader of orders-0, brokers], for: 4s, max_down: 3}
  - {after: 868ms, stop: broker-1, for: 800ms, max_down: 3}
  - {after: 100ms, kill: leader of orders-0, for: 4400ms, max_down: 3}
  - {when: next partition change of orders, kill: broker-1, for: 1s, max_down: 3}
  - {after: 200ms, stop: leader of orders-0, for: 1s, max_down: 3}
settle: 6m
expect: {violations: 0, lost: any, skipped: any, unprocessed: any}
