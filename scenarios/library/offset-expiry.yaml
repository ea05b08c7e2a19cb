x-chapter: Start here
about: >
  "A consumer group carries on where it stopped."

  Only while the broker keeps its offsets, which by default is one day before Kafka 2.0, and seven since. A service
  that is off over a weekend finds none, falls back on auto.offset.reset, and does all its work again.

  Raise offsets.retention.minutes to at least as long as the topic keeps its records.
kafka: "1.1"
topics:
  products: {partitions: 3, replicas: 3}
producers:
  catalog: {topic: products, count: 500, config: {acks: all}}
consumers:
  search: {topics: [products], commit: after-batch, config: {auto.offset.reset: earliest}}
steps:
  - {at: 60s, stop: search}
  - {skip: 64h}
  - {start: search}
expect: {processed: 1000, reprocessed: 500}
fix:
  cluster: {config: {offsets.retention.minutes: 10080}}
  expect: {processed: 500, reprocessed: 0}
