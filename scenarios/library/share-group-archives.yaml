name: share-group-archives
x-chapter: Consuming
about: >
  "A record that is released comes back until it succeeds."

  It comes back until it has been delivered five times. Then the broker archives it: the group goes on, its lag falls to
  nothing, and nobody is told. Kafka keeps no dead letter.

  Look at the delivery count, and move the record to a dead-letter topic before its last delivery ends.
topics:
  orders: {partitions: 1, replicas: 3}
  orders.DLT: {partitions: 1, replicas: 3}
groups:
  billing: {config: {share.auto.offset.reset: earliest}}
producers:
  shop: {topic: orders, count: 30}
consumers:
  billing:
    topics: [orders]
    share: true
    fail: {records: [shop-23], times: always}
    on_error: {do: retry}
expect: {processed: 29, skipped: 1, max_deliveries: 5}
fix:
  consumers:
    billing: {on_error: {attempts: 3, then: dead-letter}}
  expect: {processed: 29, dead_lettered: 1, max_deliveries: 3}
