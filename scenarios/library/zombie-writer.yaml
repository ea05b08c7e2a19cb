name: zombie-writer
x-chapter: Transactions
about: >
  "Transactions keep a replaced instance from writing."

  A processor freezes with records in hand, and its replacement does that work. Then it wakes and writes the same
  output. Before Kafka 2.5 only their transactional.id can tell Kafka that the two are one, and each made up its own.

  Give both the same id, one for each input partition. The replacement then fences the original as it starts.
kafka: "2.4"
topics:
  orders: {partitions: 1, replicas: 3}
  invoices: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 10, every: 0ms, start: 10s, config: {acks: all, linger.ms: 50ms}}
consumers:
  original:
    topics: [orders]
    process: {batch: 2s}
    output: {topic: invoices, config: {transactional.id: invoicing-7f3a}}
    config: {group.id: invoicing, auto.offset.reset: earliest, isolation.level: read_committed}
  replacement:
    topics: [orders]
    start: manual
    output: {topic: invoices, config: {transactional.id: invoicing-c91e}}
    config: {group.id: invoicing, auto.offset.reset: earliest, isolation.level: read_committed}
steps:
  - {at: 11s, pause: original, for: 30s}
  - {start: replacement}
expect: {duplicated: 10}
fix:
  consumers:
    original: {output: {config: {transactional.id: invoicing-orders-0}}}
    replacement: {output: {config: {transactional.id: invoicing-orders-0}}}
  expect: {duplicated: 0}
