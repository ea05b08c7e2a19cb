about: A power cut takes a stopped group's last commits and its input. The commit that is left is older than the cut.
kafka: "3.9"
cluster: {brokers: 3, config: {offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1, log.retention.check.interval.ms: 5s}}
topics: {orders: {partitions: 1, replicas: 3, config: {min.insync.replicas: 2}}}
producers:
  p0: {topic: orders, client: java, count: 40, every: 100ms, keys: 20, size: 4000, config: {max.block.ms: 1s}}
  p1: {topic: orders, client: java, count: 100, every: 300ms, send: sync, wait: 2s}
consumers:
  c0: {topics: [orders], client: librdkafka, instances: 1, config: {auto.offset.reset: earliest, session.timeout.ms: 6s, max.poll.interval.ms: 8s}, commit: after-record, fail: {every: 17, times: 2}, on_error: stop}
steps:
  - {after: 3s, stop: leader of orders-0, for: 40s}
  - {after: 1s, power_off: brokers, for: 2s}
  - {after: 3s, reject: c0, for: 2s}
expect: {violations: 0, lost: "> 0", skipped: 0, unprocessed: "> 0"}
