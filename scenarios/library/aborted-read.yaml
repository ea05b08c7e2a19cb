name: aborted-read
x-chapter: Transactions
about: >
  "Nobody sees the records of an aborted transaction."

  A shop rolls back every fifth transaction. Aborted records stay in the log, and a consumer with default settings is
  handed them like any others.

  Set the consumer's isolation.level to read_committed.
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop: {topic: orders, count: 100, every: 20ms, transaction: {size: 5, abort_every: 5}}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
expect: {acked: 80, processed: 100, aborted_reads: 20}
fix:
  consumers: {billing: {config: {isolation.level: read_committed}}}
  expect: {acked: 80, processed: 80, aborted_reads: 0}
