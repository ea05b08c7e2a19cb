name: zombie-writer
about: >
  A processor freezes with records in hand, and its replacement does that work. Then it wakes and writes the same
  output. Before 2.5 only a shared transactional id tells Kafka that the two are one, and these two made up their own.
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
