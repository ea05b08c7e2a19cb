about: A record comes back although the leader between had a longer log, with other records at its offset.
kafka: "4.2"
bugs: {KAFKA-15591: false}
seed: 37043
cluster: {brokers: 2, config: {log.retention.ms: -1, offsets.retention.minutes: 1440, offsets.topic.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 40, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
consumers:
  billing: {topics: [orders], instances: 2, process: 600ms, config: {auto.offset.reset: earliest, max.poll.records: 2}}
steps:
  - {when: next high watermark of orders, not_before: 6520ms, stop: broker-1, for: 9s, max_down: 2}
  - {after: 2200ms, kill: leader of orders-0, for: 2300ms, max_down: 2}
  - {after: 2ms, partition: [leader of orders-0, brokers], for: 10s, max_down: 2}
  - {when: next append of orders, stop: leader of orders-0, for: 7s, max_down: 2}
  - {after: 1s, stop: leader of orders-0, for: 4s, max_down: 2}
expect: {lost: 9, skipped: 9, violations: 0}
