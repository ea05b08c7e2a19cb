name: compaction-waits
x-chapter: Storing and operating
about: >
  "A compacted topic holds one value for each key."

  Ten keys are each written thirty times, and a day later every old value can still be read. The cleaner never touches
  the active segment, which by default stays active for a week or a gigabyte.

  A shorter segment.ms closes it, though only at the next append. A lower min.cleanable.dirty.ratio has the cleaner
  start on less new data.
topics:
  prices: {replicas: 3, config: {cleanup.policy: compact}}
producers:
  shop: {topic: prices, count: 300, every: 1s, keys: 10}
  next-day: {topic: prices, count: 1, keys: 1, start: manual}
steps:
  - {when: shop.acked >= 300, skip: 1d}
  - {start: next-day}
  - {after: 1s, skip: 1m}
expect: {prices.stored: 301}
fix:
  topics: {prices: {config: {segment.ms: 1h, min.cleanable.dirty.ratio: 0.01}}}
  expect: {prices.stored: 11}
