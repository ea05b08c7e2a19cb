about: After an unclean election a consumer checks its position, and then takes the old leader's late answer. Kafka's does too.
kafka: "3.9"
bugs: {KAFKA-15591: false}
seed: 1917
network: {latency: 4ms, jitter: 4ms}
cluster: {brokers: 2, config: {log.retention.ms: -1, offsets.retention.minutes: 1440, offsets.topic.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 30, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
consumers:
  archive: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false, metadata.max.age.ms: 10000}}
steps:
  - {when: next partition change of orders, not_before: 2s, within: 10s, pause: broker-1, for: 1s, optional: true, max_down: 2}
  - {after: 100ms, stop: leader of orders-0, for: 1s, max_down: 2}
  - {when: next high watermark of orders, pause: leader of orders-0, for: 10s, max_down: 2}
expect: {lost: 1, skipped: 1, violations: 0}
