name: controller-quorum-lost
x-chapter: Storing and operating
about: >
  "With three replicas, a partition outlives two brokers."

  Where the same three nodes are also the controllers, two failures take the quorum along. The survivor holds every
  record, and nobody can make it leader.

  Give the controllers hosts of their own.
cluster: {brokers: 3, controllers: combined}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  shop: {topic: orders, count: 400, every: 1s}
steps:
  - {at: 10s, kill: [broker-1, broker-2], for: 5m}
expect: {unavailable: "> 5m", dropped: "> 150"}
fix:
  cluster: {controllers: 3}
  expect: {acked: 400, unavailable: "< 15s"}
