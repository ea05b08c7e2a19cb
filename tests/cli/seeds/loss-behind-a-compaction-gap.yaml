about: A gap that compaction left in a later leader's log is not the lost record.
bugs: {KAFKA-15591: false}
seed: 2303
cluster: {brokers: 3, config: {log.cleaner.backoff.ms: 1000, min.insync.replicas: 2}}
topics:
  orders: {partitions: 1, replicas: 3}
  prices: {partitions: 1, replicas: 3, config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0, segment.ms: 500}}
producers:
  catalog: {topic: prices, count: 12, every: 1s, keys: 6, config: {acks: 1, enable.idempotence: false}}
steps:
  - {at: 3s, partition: [broker-2, brokers], for: 9s, max_down: 3}
  - {after: 2s, stop: leader of orders-0, for: 1s, max_down: 3}
  - {after: 300ms, stop: leader of orders-0, for: 1s, max_down: 3}
  - {after: 100ms, partition: [leader of orders-0, [brokers, controllers]], for: 10s, max_down: 3}
  - {when: next high watermark of orders, within: 10s, wipe: {host: leader of orders-0, dir: /tmp/kafka-logs}, for: 1s, optional: true, max_down: 3}
  - {after: 400ms, stop: leader of orders-0, for: 1s, max_down: 3}
expect: {lost: "> 0", violations: 0}
