about: A deposed leader rightly recognises a retry, long after its successor has stored that batch anew.
kafka: "4.2"
seed: 6
network: {latency: 7ms, jitter: 7ms}
cluster: {brokers: 3, controllers: combined, config: {auto.create.topics.enable: false, min.insync.replicas: 2, num.replica.fetchers: 2, offsets.topic.num.partitions: 3, replica.lag.time.max.ms: 2000, transaction.state.log.num.partitions: 3, transaction.version: 1}}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, count: 45, every: 500ms, keys: 3, config: {acks: all, batch.size: 200, delivery.timeout.ms: 1800000, enable.idempotence: true, metadata.max.age.ms: 1000, request.timeout.ms: 2000}}
consumers:
  c0: {topics: [orders], config: {auto.offset.reset: latest}}
steps:
  - {at: 8300ms, add_partitions: {topic: orders, to: 3}}
  - {when: next append of orders, partition: [that host, broker-1], for: 30s, max_down: 1}
settle: 6m
expect: {violations: 0, skipped: any}
