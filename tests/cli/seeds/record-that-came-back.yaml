about: After two unclean elections the first leader's records are back, and no consumer can tell.
kafka: "3.9"
bugs: {KAFKA-15591: false}
seed: 3
cluster: {brokers: 2, config: {log.retention.ms: -1, offsets.retention.minutes: 1440, offsets.topic.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 40, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
consumers:
  billing: {topics: [orders], process: 600ms, config: {auto.offset.reset: earliest, max.poll.records: 2}}
  archive: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {when: next append of orders, not_before: 6s, stop: broker-2, for: 4s, max_down: 2}
  - {after: 300ms, kill: leader of orders-0, for: 1s, max_down: 2}
  - {when: next high watermark of orders, partition: [leader of orders-0, brokers], for: 1s, max_down: 2}
  - {when: next high watermark of orders, stop: leader of orders-0, for: 1s, max_down: 2}
expect: {lost: any, skipped: "> 0", violations: 0}
