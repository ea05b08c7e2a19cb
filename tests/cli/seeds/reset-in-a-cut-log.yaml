about: A group starts over in a log that was cut, and retention then overtakes it. That is no missed truncation.
kafka: "4.2"
seed: 5
network: {latency: 10ms, jitter: 10ms}
cluster: {brokers: 3, controllers: combined, config: {auto.create.topics.enable: false, broker.session.timeout.ms: 20000, group.initial.rebalance.delay.ms: 1000, min.insync.replicas: 1, num.replica.fetchers: 2, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 3, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 3, replicas: 3}
  invoices: {partitions: 1, replicas: 3}
producers:
  p1: {topic: orders, count: 68, every: 500ms, keys: 3, config: {acks: all, enable.idempotence: true}}
consumers:
  pipe: {topics: [orders], process: 100ms, output: {topic: invoices, config: {transaction.timeout.ms: 10000, transactional.id: pipe}}, config: {auto.offset.reset: earliest, isolation.level: read_committed, partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor}}
  reader: {assign: [invoices-0], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false, session.timeout.ms: 10000}}
steps:
  - {at: 2s, alter_config: {topic: orders, config: {retention.ms: 5000, segment.ms: 1000}}}
meanwhile:
  - {at: 5s, wipe: {host: follower of orders-2, dir: /tmp/kafka-logs}, for: 11s, max_down: 3}
  - {after: 600ms, isolate: broker-1, for: 2s, max_down: 3}
  - {after: 2075ms, wipe: {host: broker-3, dir: /tmp/kafka-logs}, for: 5s, max_down: 3}
  - {after: 1s, power_off: leader of orders-2, for: 1s, max_down: 3}
settle: 6m
expect: {violations: 0, lost: any, skipped: any}
