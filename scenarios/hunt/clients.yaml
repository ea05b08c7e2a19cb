about: Producers that promise order and a group that promises to miss nothing, through unclean elections and long quiet times.
bugs: {KAFKA-15591: false}
cluster: {brokers: 2, config: {offsets.topic.num.partitions: 1, log.retention.ms: -1}}
topics:
  orders: {partitions: 2, replicas: 2, config: {unclean.leader.election.enable: true}}
producers:
  shop: {topic: orders, count: 60, every: 500ms, keys: 7, config: {delivery.timeout.ms: 20m}}
consumers:
  billing: {topics: [orders], instances: 2, process: 5ms, config: {auto.offset.reset: earliest}}
faults: {kinds: [stop, kill, pause, partition, intercept, elect_preferred, skip], targets: [brokers, billing], max: 8, max_down: 2}
expect: {lost: any, dropped: any, skipped: any}
