name: worker-pool-commits-early
x-chapter: Consuming
about: >
  "Handing records to a thread pool only makes the consumer faster."

  It keeps poll fast, and lets auto-commit cover records that are only queued. The queue grows without bound, and a
  crash loses all in it that was committed.

  Bound the queue, pause while it is full, and commit only up to the first record that is not finished.
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop: {topic: orders, count: 1000, every: 10ms, keys: 20}
consumers:
  billing:
    topics: [orders]
    process: 100ms
    workers: {count: 4, commit: queued}
    config: {auto.offset.reset: earliest}
steps:
  - {at: 15s, kill: billing, for: 1s}
expect: {skipped: "> 400", max_queue: "> 500"}
fix:
  consumers:
    billing: {workers: {queue: 40, commit: finished}}
  expect: {skipped: 0, max_queue: "<= 40", reprocessed: "<= 40"}
