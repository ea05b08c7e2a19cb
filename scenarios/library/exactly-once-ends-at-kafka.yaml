name: exactly-once-ends-at-kafka
x-chapter: Transactions
about: >
  "With transactions, each record is processed exactly once."

  A transactional pipeline charges a card for each order, and crashes before it commits. Kafka discards the receipts
  and hands out the orders again, so each receipt exists once and some cards are charged twice.

  The cure is outside Kafka: the database that records a charge also records which order it was for.
topics:
  orders: {partitions: 1, replicas: 3}
  receipts: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 50, every: 0ms}
consumers:
  payments:
    topics: [orders]
    process: 100ms
    output: {topic: receipts, config: {transactional.id: payments}}
    config: {auto.offset.reset: earliest, isolation.level: read_committed}
steps:
  - {when: payments.processed >= 20, kill: payments, for: 5s}
expect: {reprocessed: 20, duplicated: 0}
fix:
  consumers: {payments: {commit: external}}
  expect: {reprocessed: 0, duplicated: 0}
