about: Producers that promise order and groups that promise to miss nothing, through unclean elections and long quiet times.
bugs: {KAFKA-15591: false}
cluster:
  brokers: 2
  config: {offsets.topic.num.partitions: 1, offsets.retention.minutes: 1d, log.retention.ms: -1, unclean.leader.election.enable: true}
topics:
  orders: {partitions: 1, replicas: 2}
  signups: {partitions: 1, replicas: 2}
producers:
  shop:
    topic: orders
    count: 40
    every: 500ms
    config: {enable.idempotence: false, max.in.flight.requests.per.connection: 1, delivery.timeout.ms: 20m}
  import: {topic: signups, count: 3, every: 0ms, start: 7s, config: {batch.size: 200, delivery.timeout.ms: 5m, max.block.ms: 5m}}
consumers:
  billing: {topics: [orders], instances: 2, process: 600ms, config: {auto.offset.reset: earliest, max.poll.records: 2}}
  archive: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest}}
faults: {kinds: [stop, kill, pause, partition, intercept, elect_preferred, skip], max: 6, max_down: 2}
expect: {lost: any, dropped: any, import.failed: 0, skipped: any}
