about: A deposed coordinator answers a commit just as it is elected again, and so keeps it.
kafka: "4.2"
bugs: {KAFKA-15591: false}
seed: 5634
network: {latency: 3ms, jitter: 3ms}
cluster: {brokers: 2, config: {broker.session.timeout.ms: 5000, log.retention.ms: -1, offsets.retention.minutes: 1440, offsets.topic.num.partitions: 1, replica.lag.time.max.ms: 2000, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 17, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
  import: {topic: signups, count: 1, every: 0s, start: 7s, config: {batch.size: 200, delivery.timeout.ms: 300000, max.block.ms: 300000}}
consumers:
  archive: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {at: 1s, partition: [follower of signups-0, brokers], for: 10s, max_down: 2}
  - {when: next high watermark of signups, pause: follower of signups-0, for: 15668ms, max_down: 2}
  - {when: next partition change of signups, within: 10s, stop: leader of signups-0, for: 400ms, optional: true, max_down: 2}
  - {after: 200ms, pause: broker-2, for: 10s, max_down: 2}
expect: {violations: 0, lost: any}
