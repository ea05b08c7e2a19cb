about: A flipped bit leaves a stored group with a leader that is no member. Its coordinator goes on.
kafka: "3.6"
seed: 2
cluster: {brokers: 3, controllers: combined, config: {auto.create.topics.enable: false, broker.session.timeout.ms: 5000, log.roll.ms: 30000, min.insync.replicas: 1, offsets.topic.num.partitions: 3, replica.fetch.max.bytes: 1, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 2, config: {compression.type: lz4}}
producers:
  p0: {topic: orders, count: 20, every: 500ms, config: {acks: all, batch.size: 400, enable.idempotence: true, linger.ms: 0, request.timeout.ms: 5000}}
consumers:
  c0: {topics: [orders], workers: {count: 2, queue: 10, commit: finished}, config: {auto.offset.reset: earliest, isolation.level: read_committed, max.poll.records: 1, partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor}}
steps:
  - {at: 3628ms, corrupt: {host: broker-2, dir: /tmp/kafka-logs}, optional: true, max_down: 3}
  - {when: next high watermark of orders, within: 20s, corrupt: {host: broker-3, dir: /tmp/kafka-logs}, optional: true, max_down: 3}
  - {after: 1ms, kill: leader of orders-0, for: 7453ms, optional: true, max_down: 3}
  - {when: next processing, within: 20s, kill: leader of orders-0, for: 51153ms, optional: true, max_down: 3}
  - {when: next ack, within: 20s, corrupt: {host: follower of orders-0, dir: /tmp/kafka-logs}, optional: true, max_down: 3}
  - {after: 453ms, kill: c0-1, for: 512ms, optional: true, max_down: 3}
  - {after: 523ms, corrupt: {host: leader of orders-0, dir: /tmp/kafka-logs}, optional: true, max_down: 3}
  - {when: next election of orders, within: 20s, corrupt: {host: coordinator of c0, dir: /tmp/kafka-logs}, optional: true, max_down: 3}
until: 90s
settle: 6m
expect: {dropped: any, skipped: any, unprocessed: any, stuck: any, exits: any, lost: any}
