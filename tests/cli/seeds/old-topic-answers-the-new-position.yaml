about: A broker that is behind answers from a deleted topic, at the position that the new one gave.
kafka: "4.2"
seed: 8
network: {latency: 7ms, jitter: 7ms}
cluster: {brokers: 3, controllers: combined, config: {auto.create.topics.enable: false, leader.imbalance.check.interval.seconds: 5, min.insync.replicas: 2, offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1}}
topics:
  orders: {partitions: 3, replicas: 3, config: {retention.ms: 10000, segment.ms: 1000}}
producers:
  p0: {topic: orders, count: 19, every: 500ms, keys: 3, transaction: {size: 3}, client: java 2.8, config: {acks: all, enable.idempotence: true, transactional.id: p0}}
consumers:
  c0: {topics: [orders], process: 100ms, commit: before, client: java 2.8, config: {auto.offset.reset: latest, enable.auto.commit: false, isolation.level: read_committed, partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor}}
steps:
  - {at: 8s, delete_topic: orders}
  - {after: 0s, create_topic: {topic: orders, partitions: 3, replicas: 3, config: {retention.ms: 10000, segment.ms: 1000}}}
meanwhile:
  - {at: 7799ms, wipe: {host: leader of orders-1, dir: /tmp/kafka-logs}, for: 3s, max_down: 1}
until: 90s
settle: 6m
expect: {violations: 0, dropped: any, skipped: any}
