name: open-transaction-blocks
x-chapter: Transactions
about: >
  "A transaction concerns only its own records."

  A batch job dies in the middle of a transaction. Until the coordinator times that out, a read_committed consumer
  gets nothing that was written to the partition after it began, even by a producer that uses no transactions.

  Keep transaction.timeout.ms as short as the longest honest transaction allows.
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  import: {topic: orders, count: 5, transaction: {size: 5, hold: 5s}, config: {transaction.timeout.ms: 5m}}
  shop: {topic: orders, count: 20, every: 1s}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest, isolation.level: read_committed}}
steps:
  - {at: 3s, kill: import}
expect: {shop.acked: 20, processed: 20, max_delay: ">= 290s"}
fix:
  producers: {import: {config: {transaction.timeout.ms: 10s}}}
  expect: {shop.acked: 20, processed: 20, max_delay: "<= 25s"}
