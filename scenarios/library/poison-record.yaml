name: poison-record
x-chapter: Consuming
about: >
  "A bad record costs one record."

  A record that cannot be deserialised is never returned, and the position stays in front of it, so every poll throws
  again. Retrying, or restarting, changes nothing, and all that lies behind it in its partition waits.

  Move it to a dead-letter topic and seek past it.
topics:
  orders: {partitions: 1, replicas: 3}
  orders.DLT: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 100}
consumers:
  billing:
    topics: [orders]
    fail: {records: [shop-23], times: always, in: deserialize}
    on_error: {do: retry, backoff: 1s}
    config: {auto.offset.reset: earliest}
settle: 1m
expect: {processed: 22, unprocessed: 78, stuck: "> 0"}
fix:
  consumers:
    billing: {on_error: {do: dead-letter, backoff: unset}}
  expect: {processed: 99, dead_lettered: 1}
