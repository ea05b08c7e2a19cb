name: auto-commit-repeats
x-chapter: Consuming
about: >
  "After a crash, a consumer goes on with the next record."

  It goes on from its last commit. Auto-commit runs every auto.commit.interval.ms, five seconds, so a crash repeats up
  to five seconds of work. Committing more often narrows the window and never closes it.

  Store the offset in the same database transaction as the work, and seek there on start.
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 400, every: 50ms}
consumers:
  billing: {topics: [orders], process: 2ms, config: {auto.offset.reset: earliest}}
steps:
  - {at: 12s, kill: billing, for: 2s}
expect: {reprocessed: "1..100"}
fix:
  consumers:
    billing: {commit: external}
  expect: {processed: 400, reprocessed: 0}
