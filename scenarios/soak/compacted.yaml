about: A topic that is being compacted all the time keeps each key's last value through faults on brokers and controllers.
cluster: {brokers: 3, controllers: 3, config: {min.insync.replicas: 2, log.cleaner.backoff.ms: 2s}}
topics:
  prices:
    partitions: 2
    replicas: 3
    config: {cleanup.policy: compact, segment.ms: 3s, min.cleanable.dirty.ratio: 0.01}
producers:
  catalog: {topic: prices, count: 300, every: 200ms, keys: 12, config: {delivery.timeout.ms: 30m}}
consumers:
  search: {topics: [prices], commit: after-batch, config: {auto.offset.reset: earliest}}
faults: {kinds: all, targets: [brokers, controllers, search], from: 5s, max: 6}
expect: {acked: 300, stale_keys: 0, duplicated: 0, reordered: 0, diverged: 0}
