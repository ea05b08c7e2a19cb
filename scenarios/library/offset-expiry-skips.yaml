name: offset-expiry-skips
about: >
  The offsets of a stopped group expire after seven days, however long the topic keeps its records. The service comes
  back, finds no offset, jumps to the end and never sees what came while it was away. Keep offsets for longer than any
  absence, or keep them in the service's own database.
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
