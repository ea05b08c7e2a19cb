name: kafka-13141
x-chapter: Kafka's own bugs
about: >
  "A follower that fetches from an offset has all that lies below it."

  In Kafka 2.8.0 a leader that told a follower to truncate still took that fetch's offset as the follower's progress.
  Broker 3 holds x-1 where the leader holds y-1. Its fetch gets y-1 acknowledged, and it is elected before it has
  copied that.

  Since the fix, a fetch from a log that has diverged does not count as progress.
bugs: {KAFKA-13141: true}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 3}
  x: {topic: orders, count: 1, start: 3s, close: exit, send: sync, wait: 500ms}
  y: {topic: orders, count: 1, start: manual}
steps:
  - {at: 2s, partition: [broker-2, broker-1]}
  - {at: 4s, intercept: {api: Fetch, from: broker-3, to: broker-2, do: {delay: 3s}}}
  - {intercept: {api: Fetch, from: broker-3, to: broker-2, nth: 2, do: drop-request}}
  - {stop: broker-1}
  - {after: 500ms, start: y}
  - {after: 5s, stop: broker-2}
  - {after: 1s, heal: all}
  - {start: [broker-1, broker-2]}
expect: {y.acked: 1, lost: 1, dropped: 1, isr-holds-committed: "> 0", violations: "> 0"}
fix:
  bugs: {KAFKA-13141: false}
  expect: {y.acked: 1, lost: 0, dropped: 1}
