about: An election cuts a commit marker, the new leader aborts the transaction, and retention then removes the record.
kafka: "4.2"
seed: 89
cluster: {brokers: 3, config: {log.initial.task.delay.ms: 1000, log.retention.check.interval.ms: 2000, min.insync.replicas: 2, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 3, config: {min.insync.replicas: 1, retention.ms: 40000, segment.ms: 3000, unclean.leader.election.enable: true}}
producers:
  shop: {topic: orders, count: 112, every: 400ms, keys: 20, send: outbox, transaction: {size: 3, abort_every: 5}, config: {delivery.timeout.ms: 1800000, max.block.ms: 1800000, transactional.id: shop}}
consumers:
  audit: {topics: [orders], commit: after-batch, start: 25s, config: {auto.offset.reset: earliest, enable.auto.commit: false, isolation.level: read_committed}}
steps:
  - {when: next append of orders, stop: broker-3, for: 1s, max_down: 3}
  - {after: 1s, rolling_restart: brokers, max_down: 3}
  - {after: 10ms, wipe: {host: leader of orders-0, dir: /tmp/kafka-logs}, for: 1s, max_down: 3}
expect: {violations: 0, lost: any, skipped: any}
