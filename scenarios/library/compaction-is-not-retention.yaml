name: compaction-is-not-retention
x-chapter: Storing and operating
about: >
  "A compacted topic stays small, and retention.ms clears out the rest."

  Compaction removes a record only when a later one has the same key. Every session here has a key of its own, so the
  topic grows for ever, and its retention.ms does nothing.

  Set cleanup.policy to compact,delete.
topics:
  sessions: {replicas: 3, config: {cleanup.policy: compact, retention.ms: 1h, segment.ms: 1m}}
producers:
  site: {topic: sessions, count: 300, every: 1s, keys: 300}
steps:
  - {when: site.acked >= 300, skip: 7d}
expect: {sessions.stored: 300, expired: 0}
fix:
  topics: {sessions: {config: {cleanup.policy: "compact,delete"}}}
  expect: {sessions.stored: 0, expired: 300}
