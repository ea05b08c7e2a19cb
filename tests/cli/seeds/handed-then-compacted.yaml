about: Records that a killed consumer had been handed, and that compaction replaced before it came back, are not skipped.
seed: 3508
cluster: {brokers: 3, config: {log.cleaner.backoff.ms: 2000, min.insync.replicas: 2}}
topics:
  prices: {partitions: 1, replicas: 3, config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0.01, segment.ms: 3000}}
producers:
  catalog: {topic: prices, count: 18, every: 200ms, keys: 12, config: {delivery.timeout.ms: 1800000}}
consumers:
  search: {topics: [prices], commit: after-batch, config: {auto.offset.reset: earliest, enable.auto.commit: false}}
steps:
  - {when: next processing, not_before: 1s, kill: search-1, for: 70ms, max_down: 1}
expect: {processed: 15, skipped: 0}
