name: kafka-6880
x-chapter: Kafka's own bugs
about: >
  "A follower that is served by its leader has the leader's log."

  Broker 3 misses two elections, after which its old leader leads again, with another record at the end of their
  common log. Before Kafka 2.1 a fetch named no leader epoch, so the leader served this zombie follower, which never
  truncated.

  Since then a fetch with a stale epoch is refused, and the follower truncates before it goes on.
bugs: {KAFKA-6880: true}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 3}
  x: {topic: orders, count: 1, start: 3s, close: exit, send: sync, wait: 500ms}
  y: {topic: orders, count: 2, every: 100ms, start: manual}
steps:
  - {at: 2s, partition: [broker-2, broker-1]}
  - {at: 4s, partition: [broker-3, controller]}
  - {stop: broker-1}
  - {after: 1s, heal: broker-2}
  - {at: 20s, start: broker-1}
  - {when: isr of orders-0 == 2, partition: [broker-3, broker-1]}
  - {start: y}
  - {when: y.acked >= 2, elect_preferred: orders}
  - {after: 1s, heal: broker-1}
  - {after: 5s, heal: all}
expect: {diverged: 1, dropped: 1, violations: "> 0"}
fix:
  bugs: {KAFKA-6880: false}
  expect: {diverged: 0, dropped: 1}
