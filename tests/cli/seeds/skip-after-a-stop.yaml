about: A long skip that begins while Klamm waits for a stop to end is no standstill.
bugs: {KAFKA-15591: false}
seed: 163
cluster: {brokers: 2, config: {log.retention.ms: -1, offsets.topic.num.partitions: 1, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop: {topic: orders, count: 40, every: 500ms, config: {delivery.timeout.ms: 1200000, enable.idempotence: false, max.in.flight.requests.per.connection: 1}}
  import: {topic: signups, count: 3, every: 0s, start: 7s, config: {batch.size: 200}}
consumers:
  billing: {topics: [orders], instances: 2, process: 600ms, config: {auto.offset.reset: earliest, max.poll.records: 2}}
  archive: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {at: 1s, skip: 59513373ms}
  - {after: 800ms, stop: leader of signups-0, for: 1s, max_down: 2}
  - {after: 1s, skip: 688577304ms}
