name: kip-211
x-chapter: Kafka's own bugs
about: >
  "The offsets of a running group do not expire."

  Before Kafka 2.1 an offset expired a fixed time after its commit, even while its group was running. A consumer of a
  quiet topic restarts after eight days, finds no offset, and jumps over what arrived while it was down.

  With KIP-211 offsets age only from when their group becomes empty.
bugs: {KIP-211: true}
topics:
  orders: {partitions: 1, replicas: 3, config: {retention.ms: 30d}}
producers:
  shop: {topic: orders, count: 10, start: 10s}
  late-shop: {topic: orders, count: 10, start: manual}
consumers:
  billing: {topics: [orders], commit: after-batch}
steps:
  - {at: 20s, skip: 8d}
  - {kill: billing}
  - {start: late-shop}
  - {after: 5s, start: billing}
expect: {processed: 10, skipped: 10, violations: 1}
fix:
  bugs: {KIP-211: false}
  expect: {processed: 20}
