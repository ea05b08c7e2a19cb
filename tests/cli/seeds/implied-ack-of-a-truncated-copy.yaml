about: librdkafka takes the ack of a later batch for one that only a deposed leader stored.
kafka: "4.2"
seed: 5
network: {latency: 10ms, jitter: 10ms}
cluster: {brokers: 3, config: {auto.create.topics.enable: false, broker.session.timeout.ms: 20000, eligible.leader.replicas.version: 0, log.dirs: "/a,/b", log.roll.ms: 10000, min.insync.replicas: 2, offsets.topic.num.partitions: 1, replica.fetch.backoff.ms: 3000, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  p0: {topic: orders, count: 60, every: 20ms, client: librdkafka, config: {batch.num.messages: 1, enable.idempotence: true, request.required.acks: all}}
consumers:
  c0: {topics: [orders], instances: 2, commit: after-batch, client: librdkafka, config: {auto.offset.reset: earliest, enable.auto.commit: false, session.timeout.ms: 10000}}
steps:
  - {at: 220ms, isolate: leader of orders-0, for: 30s, max_down: 1}
  - {after: 25699ms, isolate: c0-2, for: 24s, max_down: 1}
  - {after: 527ms, isolate: controller, for: 26996ms, max_down: 1}
settle: 6m
expect: {violations: 0, lost: 4}
