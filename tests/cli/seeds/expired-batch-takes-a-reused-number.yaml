about: Before KIP-360 a producer begins its numbers again in the same epoch. An expired batch arrives late, and passes for the next.
kafka: "2.3"
seed: 5
network: {latency: 10ms, jitter: 10ms}
cluster: {brokers: 4, controllers: combined, config: {auto.create.topics.enable: false, leader.imbalance.check.interval.seconds: 5, min.insync.replicas: 2, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3, zookeeper.session.timeout.ms: 20000}}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, count: 15, every: 500ms, config: {acks: all, batch.size: 200, delivery.timeout.ms: 8000, enable.idempotence: true, request.timeout.ms: 5000}}
steps:
  - {at: 600ms, kill: broker-4, for: 1s, max_down: 1}
settle: 6m
expect: {lost: 1, dropped: any, violations: 0}
