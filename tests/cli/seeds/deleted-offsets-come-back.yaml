about: A crash brings back deleted offsets, for which a follower has no epochs to truncate by.
kafka: "2.1"
seed: 6
network: {latency: 7ms, jitter: 7ms}
cluster: {brokers: 3, config: {auto.create.topics.enable: false, leader.imbalance.check.interval.seconds: 20, min.insync.replicas: 2, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  p0: {topic: orders, count: 52, every: 300ms, keys: 20, config: {acks: all, enable.idempotence: true, request.timeout.ms: 5000, retry.backoff.ms: 500}}
consumers:
  c0: {topics: [orders], process: 100ms, commit: before, client: librdkafka, config: {auto.offset.reset: earliest, enable.auto.commit: false, isolation.level: read_committed, session.timeout.ms: 10000}}
steps:
  - {at: 2s, delete_records: {topic: orders}}
meanwhile:
  - {when: next ack, not_before: 2400ms, kill: leader of orders-1, for: 1s, max_down: 3}
  - {after: 7ms, fail_disk: {host: coordinator of c0, dir: /tmp/kafka-logs}, for: 800ms, max_down: 3}
  - {when: next election of orders, fail_disk: {host: leader of orders-0, dir: /tmp/kafka-logs}, for: 9s, max_down: 3}
settle: 6m
expect: {violations: 0, lost: any, dropped: any, skipped: any}
