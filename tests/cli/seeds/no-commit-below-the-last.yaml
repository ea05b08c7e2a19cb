about: librdkafka does not auto-commit below its last commit, so it repeats what it read of a topic that was made again.
kafka: "3.9"
seed: 6
network: {latency: 7ms, jitter: 7ms}
cluster: {brokers: 3, config: {auto.create.topics.enable: false, group.initial.rebalance.delay.ms: 0, min.insync.replicas: 2, num.replica.fetchers: 2, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, count: 30, every: 300ms, keys: 3, config: {acks: all, enable.idempotence: true}}
consumers:
  c0: {topics: [orders], instances: 2, fail: {every: 25}, on_error: {do: retry, backoff: 50ms}, client: librdkafka, config: {auto.offset.reset: earliest, group.instance.id: c0, isolation.level: read_committed, session.timeout.ms: 10000}}
steps:
  - {at: 8s, delete_topic: orders}
  - {after: 0s, create_topic: {topic: orders, partitions: 2, replicas: 3}}
until: 90s
settle: 6m
expect: {violations: 0}
