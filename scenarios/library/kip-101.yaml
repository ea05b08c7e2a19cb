name: kip-101
x-chapter: Kafka's own bugs
about: >
  "A replica in the ISR has every acknowledged record."

  A follower hears of a new high watermark only in its next fetch response. Before Kafka 0.11 it cut its log back to
  that stale mark at every change of leader, so it could drop an acknowledged record while still in the ISR, and then
  lead.

  With leader epochs (KIP-101) it drops only what its new leader lacks.
bugs: {KIP-101: true}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 5, every: 1s}
steps:
  - {when: shop.acked >= 5, partition: [broker-3, [broker-1, broker-2]]}
  - {stop: broker-1}
  - {after: 1s, stop: broker-2}
  - {after: 1s, heal: all}
expect: {acked: 5, lost: 1, violations: "> 0"}
fix:
  bugs: {KIP-101: false}
  expect: {acked: 5, lost: 0}
