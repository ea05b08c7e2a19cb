name: share-lock-runs-out
x-chapter: Consuming
about: >
  "Each record takes a second, so a lock of fifteen seconds is plenty."

  A share consumer acquires all that one fetch brings at once, and the locks run while the records wait their turn. When
  the poll's work is done they have run out: the acknowledgements are refused, and the same records come again.

  Take no more than can be finished within the lock. Only with share.acquire.mode=record_limit is max.poll.records a
  limit.
topics:
  orders: {partitions: 1, replicas: 3}
groups:
  billing: {config: {share.auto.offset.reset: earliest, share.record.lock.duration.ms: 15s}}
producers:
  shop: {topic: orders, count: 20, every: 1ms}
consumers:
  billing: {topics: [orders], share: true, start: 2s, process: 1s}
expect: {processed: 80, reprocessed: 20, max_deliveries: 4}
fix:
  consumers:
    billing: {config: {share.acquire.mode: record_limit, max.poll.records: 5}}
  expect: {processed: 20, reprocessed: 0, max_deliveries: 1}
