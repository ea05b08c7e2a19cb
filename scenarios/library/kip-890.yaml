name: kip-890
x-chapter: Kafka's own bugs
about: >
  "Every transaction ends, at the latest when it times out."

  Before Kafka 3.6 a leader took any transactional write with a valid epoch. One that arrives after its transaction
  was aborted opens a transaction that no coordinator knows of, and read_committed consumers wait behind it for ever.

  With KIP-890 the leader first asks the coordinator whether the transaction is open, and refuses the late write.
bugs: {KIP-890: true, KAFKA-17754: true}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  import:
    topic: orders
    count: 1
    transaction: {size: 1}
    config: {request.timeout.ms: 2s, delivery.timeout.ms: 5s}
  shop: {topic: orders, count: 10, start: 20s}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest, isolation.level: read_committed}}
steps:
  - {intercept: {api: Produce, from: import, times: always, do: {delay: 10s}}, for: 15s}
settle: 2m
expect: {processed: 0, dropped: 0, stuck: 1, violations: 1}
fix:
  bugs: {KIP-890: false}
  expect: {processed: 10, dropped: 1}
