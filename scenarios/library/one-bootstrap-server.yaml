name: one-bootstrap-server
x-chapter: Producing
about: >
  "One broker's address is enough, since the client finds the others."

  It finds them only through a broker that answers. This client lists a single one, which is down when it starts. The
  cluster is serving the topic, and every send fails.

  List several brokers in bootstrap.servers.
cluster: {brokers: 3}
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  shop: {topic: orders, count: 20, every: 1s, start: 10s, config: {bootstrap.servers: "broker-1:9092", max.block.ms: 1s}}
steps:
  - {at: 1s, stop: broker-1, for: 1m}
expect: {acked: 0, failed: 20, dropped: 20}
fix:
  producers: {shop: {config: {bootstrap.servers: "broker-1:9092,broker-2:9092,broker-3:9092"}}}
  expect: {acked: 20}
