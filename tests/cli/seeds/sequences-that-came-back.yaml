about: An old producer reuses sequence numbers, and a power cut brings back the log that had them first.
kafka: "2.0"
seed: 2
cluster: {brokers: 3, config: {auto.create.topics.enable: false, leader.imbalance.check.interval.seconds: 20, log.dirs: "/a,/b", min.insync.replicas: 2, num.replica.fetchers: 2, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 1}}
topics:
  orders: {partitions: 3, replicas: 2}
producers:
  p0: {topic: orders, count: 30, every: 100ms, transaction: {size: 1, abort_every: 3}, config: {acks: all, enable.idempotence: true, transactional.id: p0}}
steps:
  - {at: 2s, delete_records: {topic: orders}}
meanwhile:
  - {at: 2600ms, power_off: follower of orders-2, for: 1s, max_down: 3}
  - {when: next high watermark of orders, power_off: coordinator of p0, for: 1s, max_down: 3}
until: 90s
settle: 6m
expect: {violations: 0, lost: any, dropped: any}
