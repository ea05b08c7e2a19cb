name: kip-207
x-chapter: Kafka's own bugs
about: >
  "A partition's end offset never goes back."

  A new leader starts from the high watermark that it had as a follower, which trails. Before Kafka 2.2 it gave that
  out as the end offset, so a client saw the end go backwards.

  With KIP-207 the client is told to ask again until the high watermark has caught up.
bugs: {KIP-207: true}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 5, every: 1s}
steps:
  - {when: shop.acked >= 5, partition: [broker-2, [broker-1, broker-3]], for: 10s}
  - {list_offsets: orders-0}
  - {after: 1s, stop: broker-1}
  - {after: 1s, list_offsets: orders-0}
expect: {end-offset-monotonic: 1, violations: 1}
fix:
  bugs: {KIP-207: false}
  expect: {end-offset-monotonic: 0}
