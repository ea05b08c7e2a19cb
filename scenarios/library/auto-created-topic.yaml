name: auto-created-topic
about: >
  Nobody created the topic, and nobody noticed: the producer's first request for metadata made it, with the broker's
  default of one replica. acks=all then means one disk. Turn auto-creation off, and let the default be three replicas.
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
