name: mirror-duplicates
x-chapter: Storing and operating
about: >
  "A mirror is an exact copy of its source."

  A mirror is a consumer and a producer. It commits its position now and then, so after a crash it copies some records
  again, and from there on the same record has different offsets in the two clusters.

  A transactional mirror keeps its position in the target, in the transaction that copies, which ends the repeats. The
  offsets still differ, since each transaction's marker takes one.
clusters:
  a: {brokers: 3}
  b: {brokers: 3}
topics:
  a/orders: {partitions: 1, replicas: 3}
  b/orders: {partitions: 1, replicas: 3}
producers:
  shop: {topic: a/orders, count: 200, every: 100ms}
mirrors:
  copier: {from: a, to: b, topics: [orders]}
consumers:
  reports: {topics: [b/orders], config: {auto.offset.reset: earliest, isolation.level: read_committed}}
steps:
  - {at: 12s, kill: copier, for: 2s}
expect: {duplicated: "> 0", reports.repeated: "> 0", a/orders-0.end: 200, b/orders-0.end: "> 200"}
fix:
  mirrors:
    copier: {transactional: true}
  expect: {duplicated: 0, reports.processed: 200, a/orders-0.end: 200, b/orders-0.end: "> 200"}
