about: A member takes up a commit whose epoch the log no longer has. The epoch before it ends there too, so it skips.
kafka: "4.2"
bugs: {KAFKA-15591: false}
seed: 28
cluster: {brokers: 2, config: {log.retention.ms: -1, offsets.retention.minutes: 1440, offsets.topic.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 40, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
consumers:
  billing: {topics: [orders], process: 600ms, config: {auto.offset.reset: earliest, max.poll.records: 2}}
steps:
  - {at: 1s, pause: shop, for: 3s, max_down: 2}
  - {after: 13s, stop: broker-1, for: 2800ms, max_down: 2}
  - {after: 600ms, kill: leader of signups-0, for: 27s, max_down: 2}
  - {after: 20s, kill: leader of orders-0, for: 1s, max_down: 2}
expect: {violations: 0, unprocessed: 0, skipped: 1, lost: any}
