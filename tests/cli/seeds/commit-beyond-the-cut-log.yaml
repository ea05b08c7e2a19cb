about: A member takes up a committed offset that lies past the end of a cut log. The run waits for it to go back.
kafka: "4.2"
cluster: {brokers: 3, config: {offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1, log.retention.check.interval.ms: 5s}}
topics: {orders: {partitions: 1, replicas: 1}}
producers:
  p0: {topic: orders, client: java, count: 40, every: 300ms}
consumers:
  c0: {topics: [orders], client: java, instances: 1, config: {auto.offset.reset: earliest}, process: 20ms, fail: {every: 17, times: 2}, on_error: dead-letter}
steps:
  - {after: 3s, partition: [leader of orders-0, controller], for: 40s}
  - {after: 6s, add_partitions: {topic: orders, to: 3}}
  - {after: 1s, power_off: leader of orders-0, for: 12s}
expect: {violations: 0, lost: "> 0", skipped: 0}
