about: A deposed leader takes a record, leads again and commits it. The unclean election after that loses it.
bugs: {KAFKA-15591: false}
seed: 216
cluster: {brokers: 2, config: {log.retention.ms: -1, offsets.topic.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 13, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
  import: {topic: signups, count: 1, every: 0s, start: 7s, config: {batch.size: 200}}
steps:
  - {at: 5600ms, partition: [follower of orders-0, [brokers, controllers]], for: 7700ms, max_down: 2}
  - {when: next high watermark of orders, stop: leader of orders-0, for: 2s, max_down: 2}
  - {after: 1s, kill: leader of orders-0, for: 1s, max_down: 2}
expect: {lost: 1, violations: 0}
