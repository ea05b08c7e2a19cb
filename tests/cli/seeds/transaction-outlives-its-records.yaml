about: Retention removes the records of a transaction that is still open. It commits, and nothing is lost.
kafka: "1.1"
seed: 4
cluster: {brokers: 3, config: {auto.create.topics.enable: false, leader.imbalance.check.interval.seconds: 5, min.insync.replicas: 2, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, count: 11, every: 300ms, transaction: {size: 10, abort_every: 2}, config: {acks: all, enable.idempotence: true, transactional.id: p0}}
steps:
  - {at: 2s, alter_config: {topic: orders, config: {retention.ms: 5000, segment.ms: 1000}}}
meanwhile:
  - {after: 300ms, intercept: {api: EndTxn, to: leader of orders-0, times: 2, do: drop-request}, for: 5s, max_down: 2}
until: 90s
settle: 6m
expect: {violations: 0}
