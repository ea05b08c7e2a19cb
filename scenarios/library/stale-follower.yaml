name: stale-follower
x-chapter: Consuming
about: >
  "A consumer that reads from the follower in its zone leaves it when it falls behind."

  The leader picks a follower once, and the consumer stays there for metadata.max.age.ms, five minutes. This follower is
  cut off from the leader and leaves the ISR, yet answers every fetch, with nothing. No error shows, only lag.

  Lower metadata.max.age.ms on consumers that set client.rack, so that they ask the leader again sooner.
cluster:
  racks: [a, b, c]
  config: {replica.selector.class: org.apache.kafka.common.replica.RackAwareReplicaSelector, replica.lag.time.max.ms: 4s}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  shop: {topic: orders, count: 100, every: 500ms}
consumers:
  billing: {topics: [orders], rack: b, config: {client.rack: b, auto.offset.reset: earliest}}
steps:
  - {at: 8s, partition: [broker-2, broker-1], for: 40s}
expect: {billing.max_delay: "> 30s"}
fix:
  consumers: {billing: {config: {metadata.max.age.ms: 10s}}}
  # At worst 6 s until the follower is out of the ISR, and then one whole stay that began just before.
  expect: {billing.max_delay: "< 17s"}
