about: A leader takes a later batch for a producer's first, and librdkafka takes its ack for the earlier ones.
kafka: "2.5"
seed: 3
cluster: {brokers: 3, controllers: 3, config: {auto.create.topics.enable: false, min.insync.replicas: 2, num.replica.fetchers: 2, offsets.topic.num.partitions: 1, replica.lag.time.max.ms: 2000, transaction.state.log.num.partitions: 1}}
topics:
  orders: {partitions: 3, replicas: 3, config: {flush.messages: 1, segment.ms: 2000}}
  invoices: {partitions: 1, replicas: 3}
producers:
  p1: {topic: orders, count: 5, every: 20ms, keys: 20, client: librdkafka, config: {batch.num.messages: 1, enable.idempotence: true, message.timeout.ms: 8000, request.required.acks: all}}
steps:
  - {at: 70ms, partition: [broker-2, controllers], for: 3s, max_down: 3}
  - {after: 1ms, rolling_restart: brokers, max_down: 3}
settle: 6m
expect: {violations: 0, lost: any}
