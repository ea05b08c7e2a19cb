name: kafka-3197
x-chapter: Kafka's own bugs
about: >
  "With one request in flight, retries keep their order."

  Before Kafka 0.10 that meant one for each connection. A batch is slow on its way to the old leader, the next goes to
  the new one, and the first is refused and retried behind it.

  Since the fix, a max.in.flight.requests.per.connection of 1 holds a partition back while it has a batch out
  anywhere.
kafka: "2.8"
bugs: {KAFKA-3197: true}
cluster: {brokers: 3}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  shop:
    topic: orders
    count: 2
    every: 5s
    config: {acks: all, max.in.flight.requests.per.connection: 1, metadata.max.age.ms: 1s}
steps:
  - {intercept: {api: Produce, from: shop, do: {delay: 10s}}}
  - {at: 1s, reassign: {partition: orders-0, to: [2, 1, 3]}}
  - {at: 2s, elect_preferred: orders}
expect: {acked: 2, reordered: 1, violations: 1}
fix:
  bugs: {KAFKA-3197: false}
  expect: {acked: 2, reordered: 0}
