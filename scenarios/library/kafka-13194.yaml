name: kafka-13194
x-chapter: Kafka's own bugs
about: >
  "Compaction keeps each key's last committed value."

  Before Kafka 3.1, a leader that was cut off from its followers could compact a committed value away in favour of a
  newer one that only it had. It then loses the leadership and truncates the newer one, which leaves it with no value
  for the key at all.

  Since 3.1 the cleaner stays below the high watermark. The two newer records were sent with acks=1, and are lost
  either way.
bugs: {KAFKA-13194: true}
cluster:
  config: {log.cleaner.backoff.ms: 1s}
topics:
  prices:
    assignment: [[1, 2, 3]]
    config: {cleanup.policy: compact, min.insync.replicas: 2, segment.ms: 100ms, min.cleanable.dirty.ratio: 0}
producers:
  shop: {topic: prices, every: 500ms, records: [{key: tea, value: "1"}, {key: rice, value: "1"}]}
  sale:
    topic: prices
    start: 3s
    every: 500ms
    records: [{key: tea, value: "2"}, {key: salt, value: "1"}]
    config: {acks: 1}
steps:
  - {at: 2s, partition: [broker-1, [broker-2, broker-3]]}
  - {at: 6s, stop: broker-1}
  - {heal: all}
  - {after: 2s, start: broker-1}
expect: {lost: 2, compaction-keeps-latest: "> 0", violations: "> 0"}
fix:
  bugs: {KAFKA-13194: false}
  expect: {lost: 2, compaction-keeps-latest: 0}
