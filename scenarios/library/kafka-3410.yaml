name: kafka-3410
x-chapter: Kafka's own bugs
about: >
  "One broker's lost disk cannot bring down the others."

  The last member of an ISR comes back with an empty disk and leads. Before Kafka 2.0.1 a follower that found itself
  ahead of its leader ended the whole broker, and with it every other partition there.

  Since then it truncates. The broker stays up, and the last copies of the records are gone; the lesson kip-966 shows
  what saves them.
bugs: {KAFKA-3410: true, KIP-101: true, KIP-966: true}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
  clicks: {assignment: [[2]]}
producers:
  shop: {topic: orders, count: 10}
steps:
  - {at: 2s, stop: [broker-2, broker-3]}
  - {after: 1s, wipe: broker-1, for: 1s}
  - {after: 20s, start: [broker-2, broker-3]}
expect: {stuck: "> 0", exits: ">= 2", lost: 10, violations: any}
fix:
  bugs: {KAFKA-3410: false}
  expect: {stuck: 0, exits: 0, lost: 10, violations: any}
