about: A record comes back that its leader wrote just after being deposed.
kafka: "3.9"
bugs: {KAFKA-15591: false}
seed: 61
cluster: {brokers: 2, config: {log.index.interval.bytes: 1, log.retention.ms: -1, offsets.retention.minutes: 1440, offsets.topic.num.partitions: 1, replica.fetch.max.bytes: 1, replica.high.watermark.checkpoint.interval.ms: 30000, replica.lag.time.max.ms: 10000, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 40, every: 500ms, config: {batch.size: 1, delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
  import: {topic: signups, count: 3, every: 0s, start: 7s, config: {batch.size: 200, delivery.timeout.ms: 300000, max.block.ms: 300000}}
consumers:
  billing: {topics: [orders], instances: 2, process: 600ms, config: {auto.offset.reset: earliest, max.poll.records: 2}}
  archive: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {at: 4932ms, partition: [leader of orders-0, brokers], for: 14154ms, optional: true, max_down: 2}
  - {when: next partition change of orders, within: 10s, elect_preferred: orders, optional: true}
  - {when: next high watermark of orders, within: 10s, stop: leader of orders-0, for: 4464ms, optional: true, max_down: 2}
  - {after: 167ms, partition: [leader of orders-0, broker-2], for: 7170ms, optional: true, max_down: 2}
  - {after: 1420ms, pause: leader of orders-0, for: 12586ms, optional: true, max_down: 2}
  - {after: 479ms, stop: leader of orders-0, for: 9496ms, optional: true, max_down: 2}
expect: {lost: 25, skipped: 5, violations: 0}
