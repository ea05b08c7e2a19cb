about: A rebalance just after a change of leader commits nothing for that partition, and reports no failure.
bugs: {KAFKA-15591: false}
seed: 2666
cluster: {brokers: 2, config: {log.retention.ms: -1, offsets.retention.minutes: 1440, offsets.topic.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 10, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
consumers:
  billing: {topics: [orders], instances: 2, process: 600ms, config: {auto.offset.reset: earliest, max.poll.records: 2}}
  archive: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {at: 3s, kill: follower of orders-0, for: 20s, max_down: 2}
  - {when: next partition change of signups, elect_preferred: signups}
  - {after: 1s, kill: broker-1, for: 1s, max_down: 2}
expect: {reprocessed: 10, failed_commits: 0, violations: 0}
