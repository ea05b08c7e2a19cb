name: more-partitions-move-keys
x-chapter: Producing
about: >
  "A key stays in its partition, so partitions can be added at any time."

  A key's partition is its hash modulo the number of partitions, so adding partitions moves most keys. Their new
  records can then be read while the old ones still wait in another partition's backlog.

  Create enough partitions from the start.
cluster: {brokers: 3}
topics:
  accounts: {partitions: 2, replicas: 3}
producers:
  bank: {topic: accounts, count: 400, every: 20ms, keys: 20, config: {metadata.max.age.ms: 1s}}
consumers:
  ledger: {topics: [accounts], start: 10s, config: {auto.offset.reset: earliest}}
steps:
  - {at: 3s, add_partitions: {topic: accounts, to: 5}}
expect: {processed: 400, out_of_order: "> 0"}
fix:
  topics: {accounts: {partitions: 5}}
  steps: []
  expect: {processed: 400, out_of_order: 0}
