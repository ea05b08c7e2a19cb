name: retention-missing-zero
x-chapter: Storing and operating
about: >
  "This topic keeps its records for seven days."

  Seven days are 604800000 milliseconds, and its retention.ms is 60480000, which is under 17 hours. Nobody notices
  until a consumer is away for two days and comes back to find that its backlog has been deleted.

  Write durations with their units, as in 7d, and let a tool turn them into the milliseconds that Kafka wants.
topics:
  orders: {replicas: 3, config: {retention.ms: 60480000}}
producers:
  shop: {topic: orders, count: 100}
  weekend: {topic: orders, count: 50, start: manual}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - {when: billing.processed >= 100, stop: billing}
  - {start: weekend}
  - {when: weekend.acked >= 50, skip: 2d}
  - {start: billing}
expect: {expired: 150, processed: 100, skipped: 50}
fix:
  topics: {orders: {config: {retention.ms: 7d}}}
  expect: {expired: 0, processed: 150}
