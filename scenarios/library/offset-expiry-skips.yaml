name: offset-expiry-skips
x-chapter: Consuming
about: >
  "As long as the topic keeps the records, a consumer can catch up."

  The offsets of a stopped group expire after seven days, however long the topic keeps its records. The service comes
  back, finds no offset, jumps to the end as auto.offset.reset says, and never sees what came while it was away.

  Raise offsets.retention.minutes beyond any absence, or keep the offsets in the service's own database.
topics:
  orders: {partitions: 3, replicas: 3, config: {retention.ms: 30d}}
producers:
  shop: {topic: orders, count: 100, start: 10s}
  till: {topic: orders, count: 200, start: 40s}
consumers:
  billing: {topics: [orders]}
steps:
  - {at: 30s, stop: billing}
  - {at: 60s, skip: 8d}
  - {start: billing}
expect: {processed: 100, skipped: 200}
fix:
  cluster: {config: {offsets.retention.minutes: 43200}}
  expect: {processed: 300, skipped: 0}
