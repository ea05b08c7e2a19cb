about: An unclean leader stops before it takes over, and is elected again as eligible. What the deposed leader acked meanwhile is lost to that first election.
kafka: "4.2"
bugs: {KAFKA-15591: false}
seed: 17397
cluster: {brokers: 2, config: {broker.session.timeout.ms: 5000, log.retention.ms: -1, offsets.retention.minutes: 1440, offsets.topic.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 2, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
steps:
  - {at: 400ms, kill: leader of orders-0, for: 9s, max_down: 2}
  - {when: next high watermark of orders, pause: leader of orders-0, for: 6s, max_down: 2}
  - {after: 1s, stop: leader of orders-0, for: 10s, max_down: 2}
  - {when: next partition change of orders, within: 10s, partition: [leader of orders-0, brokers], for: 1s, optional: true, max_down: 2}
  - {when: next partition change of orders, stop: leader of orders-0, for: 1s, max_down: 2}
expect: {lost: 1, violations: 0}
