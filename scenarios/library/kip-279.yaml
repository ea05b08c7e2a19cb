name: kip-279
x-chapter: Kafka's own bugs
about: >
  "Below the high watermark, all replicas hold the same records."

  Broker 2 leads for a moment, writes a record that nobody copies, and stops. On its return it asks where that epoch
  ended. Before Kafka 2.0 a leader that had never seen the epoch still answered with an offset, and the two logs
  stayed different for good.

  With KIP-279 the answer names the epoch that it is about, and the follower asks again until they find one in common.
bugs: {KIP-279: true}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 3}
  x: {topic: orders, count: 1, start: 3s, close: exit, send: sync, wait: 500ms}
  y: {topic: orders, count: 1, start: manual, close: exit, send: sync, wait: 500ms}
steps:
  - {at: 2s, partition: [broker-2, [broker-1, broker-3]]}
  - {at: 4s, stop: broker-1}
  - {after: 1s, start: y}
  - {after: 2s, stop: broker-2}
  - {after: 1s, heal: all}
  - {start: broker-2}
expect: {diverged: 1, dropped: 1, violations: "> 0"}
fix:
  bugs: {KIP-279: false}
  expect: {diverged: 0, dropped: 1}
