name: zone-outage
x-chapter: Storing and operating
about: >
  "Three replicas outlive the loss of a zone."

  Only if Kafka knows the zones. Without broker.rack it places replicas by broker id, so some partitions have two in the
  zone that fails. Those are left below min.insync.replicas, and their records expire in the producer.

  Give each broker its zone as broker.rack before topics are made. Each partition then has one replica in each zone.
cluster: {brokers: 4}
topics:
  orders: {partitions: 8, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 100, every: 200ms, keys: 50, config: {request.timeout.ms: 4s, delivery.timeout.ms: 30s}}
steps:
  - {at: 3s, kill: [broker-1, broker-4], for: 55s}
expect: {dropped: "> 0"}
fix:
  cluster: {racks: [a, b, c]}
  expect: {acked: 100, dropped: 0}
