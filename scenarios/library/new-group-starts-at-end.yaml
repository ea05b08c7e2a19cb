name: new-group-starts-at-end
x-chapter: Consuming
about: >
  "A new group reads all that the topic holds."

  A topic keeps its records for a week, but a new group does not read them. With no committed offset it starts at the
  end, since auto.offset.reset is latest by default.

  Set auto.offset.reset to earliest if the history matters.
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  shop: {topic: orders, count: 300}
  till: {topic: orders, count: 50, start: 30s}
consumers:
  reports: {topics: [orders], start: 10s}
expect: {processed: 50, skipped: 300}
fix:
  consumers:
    reports: {config: {auto.offset.reset: earliest}}
  expect: {processed: 350, skipped: 0}
