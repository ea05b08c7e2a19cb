about: Retention removes what an unclean leader wrote before the consumer checks its position, so the old epoch ends at the start.
kafka: "4.2"
seed: 209
cluster: {brokers: 3, racks: [a, b, c], config: {log.initial.task.delay.ms: 1000, log.retention.check.interval.ms: 2000, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 3, config: {min.insync.replicas: 1, retention.ms: 40000, segment.ms: 3000, unclean.leader.election.enable: true}}
producers:
  shop: {topic: orders, count: 23, every: 400ms, keys: 20, send: outbox, transaction: {size: 3, abort_every: 5}, config: {delivery.timeout.ms: 1800000, max.block.ms: 1800000, transactional.id: shop}}
consumers:
  live: {topics: [orders], commit: after-batch, rack: c, config: {auto.offset.reset: earliest, client.rack: c, enable.auto.commit: false}}
steps:
  - {at: 5s, stop: rack a, for: 180ms, max_down: 3}
  - {after: 1s, stop: coordinator of live, for: 40ms, max_down: 3}
  - {after: 40ms, kill: coordinator of live, for: 40s, max_down: 3}
expect: {violations: 0, lost: any, skipped: any}
