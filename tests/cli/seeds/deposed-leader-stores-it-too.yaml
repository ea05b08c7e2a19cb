about: A deposed leader stores an old attempt at the offset that its successor has acked. A power cut then takes the record.
kafka: "3.9"
cluster: {brokers: 3, config: {offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1, log.retention.check.interval.ms: 5s}}
topics: {orders: {partitions: 1, replicas: 3, config: {unclean.leader.election.enable: true}}}
producers:
  p0: {topic: orders, client: java, count: 40, every: 300ms, keys: 20, config: {request.timeout.ms: 2s, delivery.timeout.ms: 15s}}
consumers:
  c0: {topics: [orders], client: librdkafka, instances: 2, config: {auto.offset.reset: earliest, session.timeout.ms: 10s}, commit: before}
steps:
  - {after: 3s, isolate: leader of orders-0, for: 12s}
  - {after: 1s, stop: broker-2, for: 2s}
  - {after: 1s, power_off: brokers, for: 12s}
expect: {violations: 0, lost: "> 0"}
