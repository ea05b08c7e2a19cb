name: kafka-15591
x-chapter: Kafka's own bugs
about: >
  "An idempotent producer gets over any retriable error."

  From Kafka 2.5 a leader that knows nothing of a producer accepts any sequence number. If the very first batch is
  refused and the second stored, the first is out of order on every retry until it expires. This bug is open in 4.2.

  The coming fix makes a partition that never held a record wait for sequence 0.
cluster: {brokers: 3}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 2, every: 100ms, config: {linger.ms: 0, batch.size: 100}}
steps:
  - {at: 0s, slow: {host: shop, latency: 50ms}, for: 10s}
  - {intercept: {api: Produce, from: shop, do: {error: NOT_LEADER_OR_FOLLOWER}}}
expect: {acked: 1, dropped: 1, errors.OUT_OF_ORDER_SEQUENCE_NUMBER: "> 0"}
fix:
  bugs: {KAFKA-15591: false}
  expect: {acked: 2, reordered: 0}
