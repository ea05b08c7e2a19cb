about: Brokers stop and lose their disks under a topic that is being compacted, and one that is not.
bugs: {KAFKA-15591: false}
cluster: {config: {min.insync.replicas: 2, log.cleaner.backoff.ms: 1s}}
topics:
  orders: {partitions: 1, replicas: 3}
  prices: {partitions: 1, replicas: 3, config: {cleanup.policy: compact, segment.ms: 500ms, min.cleanable.dirty.ratio: 0}}
producers:
  shop: {topic: orders, count: 4, every: 1s, config: {delivery.timeout.ms: 20m}}
  catalog: {topic: prices, count: 12, every: 1s, keys: 6, config: {acks: 1, enable.idempotence: false}}
faults: {kinds: [stop, kill, power_off, wipe, partition, intercept], targets: brokers, from: 2s, max: 10, max_down: 3}
expect: {lost: any, dropped: any}
