name: leaders-pile-up
x-chapter: Storing and operating
about: >
  "A broker that restarts leads its partitions again."

  It comes back as a follower of everything. With auto.leader.rebalance.enable off, the broker that stayed up leads
  every partition from then on, and serves every client.

  Run a preferred leader election after maintenance, or leave automatic balancing on.
cluster:
  config: {auto.leader.rebalance.enable: false}
topics:
  orders: {assignment: [[1, 2, 3], [1, 3, 2], [2, 3, 1], [2, 1, 3], [3, 1, 2], [3, 2, 1]]}
producers:
  shop: {topic: orders, count: 400, every: 1s, keys: 30}
steps:
  - {at: 10s, stop: [broker-2, broker-3], for: 30s}
expect: {acked: 400, broker-1.leaders: 6}
fix:
  steps:
    - {at: 10s, stop: [broker-2, broker-3], for: 30s}
    - {at: 60s, elect_preferred: orders}
  expect: {acked: 400, broker-1.leaders: 2}
