name: kip-903
x-chapter: Kafka's own bugs
about: >
  "A follower joins the ISR only when it has caught up."

  A leader asks to add a follower that has caught up. While the request is on its way, that follower comes back with
  an empty disk. Before Kafka 3.5 the controller saw only its id, let it into the ISR, and later made it leader.

  With KIP-903 the request names the follower's broker epoch, which the restart has made stale.
bugs: {KIP-903: true}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 50, every: 10ms, start: 5s}
steps:
  - {at: 1s, stop: broker-2}
  - {at: 10s, intercept: {api: AlterPartition, from: broker-1, do: {delay: 20s}}}
  - {start: broker-2}
  - {at: 15s, stop: broker-2}
  - {wipe: broker-2}
  - {partition: [broker-2, broker-1]}
  - {start: broker-2}
  - {at: 35s, stop: broker-1}
  - {after: 1s, heal: all}
expect: {acked: 50, lost: 50, violations: "> 0"}
fix:
  bugs: {KIP-903: false}
  expect: {acked: 50, lost: 0}
