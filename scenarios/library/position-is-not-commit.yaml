name: position-is-not-commit
x-chapter: Consuming
about: >
  "A record that I do not commit comes again in the next poll."

  This consumer commits each record that succeeds and leaves out the one that fails. But poll goes by the position in
  memory, not by the commit, and a committed offset is a line rather than a list: the next record's commit covers the
  failure too.

  To see a record again, seek back to it, after a pause.
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 50, every: 100ms}
consumers:
  billing:
    topics: [orders]
    commit: after-record
    fail: {records: [shop-23], times: 2}
    on_error: skip
    config: {auto.offset.reset: earliest}
steps:
  # Not even a restart brings it back.
  - {at: 10s, stop: billing, for: 1s}
expect: {processed: 49, skipped: 1}
fix:
  consumers:
    billing: {on_error: {do: retry, backoff: 1s}}
  expect: {processed: 50, skipped: 0, out_of_order: 0}
