name: kafka-17754
x-chapter: Kafka's own bugs
about: >
  "A transaction is committed whole or not at all."

  Before Kafka 4.0 all of a producer's transactions shared one epoch, so a late EndTxn request ended whichever was
  open. The first transaction's commit is delayed and sent again. The original then commits half of the second, which
  the shop aborts.

  From 4.0 each transaction has an epoch of its own, so the late request cannot end the next one.
bugs: {KAFKA-17754: true}
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop:
    topic: orders
    records: [{partition: 0}, {partition: 1}, {partition: 0}, {partition: 1}]
    every: 4s
    transaction: {size: 2, abort_every: 2}
    config: {request.timeout.ms: 2s}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest, isolation.level: read_committed}}
steps:
  - {intercept: {api: EndTxn, from: shop, do: {delay: 6s}}}
expect: {acked: 2, aborted_reads: 1, violations: "> 0"}
fix:
  bugs: {KAFKA-17754: false}
  expect: {acked: 2, aborted_reads: 0}
