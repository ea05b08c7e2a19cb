about: A consumer that is ahead of a truncated log has not caught up until it has gone back.
kafka: "3.9"
bugs: {KAFKA-15591: false}
seed: 958
cluster: {brokers: 2, config: {log.retention.ms: -1, offsets.retention.minutes: 60, offsets.topic.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 35, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
  import: {topic: signups, count: 1, every: 0s, start: 7s, config: {batch.size: 200, delivery.timeout.ms: 300000}}
consumers:
  archive: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {at: 6200ms, stop: leader of signups-0, for: 1s, max_down: 2}
  - {when: next append of signups, partition: [leader of signups-0, controllers], for: 9s, max_down: 2}
  - {after: 1s, stop: leader of signups-0, for: 10s, max_down: 2}
  - {when: next partition change of signups, partition: [follower of signups-0, controllers], for: 2409ms, max_down: 2}
expect: {lost: 21, skipped: 0, violations: 0}
