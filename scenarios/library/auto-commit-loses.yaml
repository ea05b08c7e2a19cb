name: auto-commit-loses
x-chapter: Consuming
about: >
  "Auto-commit leaves out a record whose processing threw."

  It knows nothing of processing: every few seconds a poll commits whatever earlier polls returned. A loop that logs
  the error and goes on has skipped that record for good.

  Commit after the work, and do not go past a record until it is done.
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 100, every: 100ms}
consumers:
  billing:
    topics: [orders]
    fail: {records: [shop-23, shop-71], times: 1}
    on_error: skip
    config: {auto.offset.reset: earliest}
expect: {processed: 98, skipped: 2}
fix:
  consumers:
    billing: {commit: after-batch, on_error: {do: retry, backoff: 1s}}
  expect: {processed: 100, skipped: 0}
