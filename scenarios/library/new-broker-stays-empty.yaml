name: new-broker-stays-empty
x-chapter: Storing and operating
about: >
  "A new broker takes over its share of the load."

  It takes none. Kafka places a replica when its partition is made, and never moves it unasked.

  Reassign partitions to the new broker.
cluster: {brokers: 2}
topics:
  orders: {assignment: [[1, 2], [2, 1], [1, 2]]}
producers:
  shop: {topic: orders, count: 600, every: 1s, keys: 30}
steps:
  - {at: 10s, add_broker: broker-3}
expect: {acked: 600, broker-3.replicas: 0, broker-3.leaders: 0}
fix:
  steps:
    - {at: 10s, add_broker: broker-3}
    - {after: 5s, reassign: {topic: orders, to: [[1, 2], [2, 3], [3, 1]]}}
  expect: {acked: 600, broker-3.replicas: 2, broker-3.leaders: 1}
