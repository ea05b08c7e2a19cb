name: kip-447
x-chapter: Kafka's own bugs
about: >
  "An instance that its group has evicted cannot commit."

  Before Kafka 2.5 a transaction could commit offsets for a group that had thrown its consumer out. An instance
  freezes with records in hand, another takes over and commits their output, and the first wakes and commits it too.

  With KIP-447 a transaction's offsets name the member and its generation, and the coordinator refuses stale ones.
bugs: {KIP-447: true}
topics:
  orders: {partitions: 2, replicas: 3}
  invoices: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 20, every: 0ms, keys: 20, start: 15s}
consumers:
  invoicing:
    topics: [orders]
    instances: 2
    process: {batch: 2s}
    output: {topic: invoices, config: {transactional.id: invoicing}}
    config: {auto.offset.reset: earliest, isolation.level: read_committed, session.timeout.ms: 10s}
steps:
  - {at: 16s, pause: invoicing-1, for: 30s}
expect: {duplicated: "> 0", violations: "> 0"}
fix:
  bugs: {KIP-447: false}
  expect: {duplicated: 0}
