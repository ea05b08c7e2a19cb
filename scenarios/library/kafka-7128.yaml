name: kafka-7128
x-chapter: Kafka's own bugs
about: >
  "A follower that has reached the high watermark has every acknowledged record."

  A new leader's high watermark can trail what the old one acknowledged. Before Kafka 2.0.1 a follower joined the ISR
  on reaching that mark, without the acknowledged record, and could then be elected.

  Since then it must also reach the start of the leader's epoch.
bugs: {KAFKA-7128: true}
cluster: {config: {replica.socket.timeout.ms: 2s}}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 2, every: 5s}
steps:
  - {at: 1s, reassign: {partition: orders-0, to: [2, 3, 1]}}
  - {at: 2s, stop: broker-3}
  - {when: shop.acked >= 2, partition: [broker-1, broker-2]}
  - {elect_preferred: orders}
  - {after: 1s, intercept: {api: Fetch, from: broker-3, to: broker-2, times: always, do: drop-response}, for: 15s}
  - {start: broker-3}
  - {after: 15s, stop: broker-2}
  - {after: 1s, heal: all}
expect: {acked: 2, lost: 1, isr-holds-committed: "> 0", violations: "> 0"}
fix:
  bugs: {KAFKA-7128: false}
  expect: {acked: 2, lost: 0}
