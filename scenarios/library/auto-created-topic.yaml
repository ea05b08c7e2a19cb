name: auto-created-topic
x-chapter: Storing and operating
about: >
  "On three brokers, a topic has three replicas."

  Nobody created this topic, and nobody noticed: the producer's first request for metadata made it, with the broker's
  default of one replica. Then acks=all means one disk, and that disk is lost.

  Turn auto.create.topics.enable off and create topics on purpose, with a default.replication.factor of 3.
cluster:
  config: {auto.create.topics.enable: true}
producers:
  shop: {topic: orders, count: 100, every: 10ms, config: {acks: all}}
steps:
  - {at: 5s, power_off: leader of orders-0, for: 30s}
  - {wipe: leader of orders-0}
expect: {acked: 100, lost: 100}
fix:
  cluster:
    config: {auto.create.topics.enable: false, default.replication.factor: 3}
  topics:
    orders: {config: {min.insync.replicas: 2}}
  expect: {acked: 100, lost: 0}
