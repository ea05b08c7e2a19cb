name: kafka-14196
x-chapter: Kafka's own bugs
about: >
  "A rebalance in which nobody fails repeats no work."

  Before an eager rebalance the consumer auto-commits in the background. In Kafka 3.2.1 and 3.2.2 poll went on
  returning records while that commit was out. They were never committed, so the partitions' next owners did them
  again.

  Since 3.2.3, partitions that are about to be revoked return nothing after their last commit.
bugs: {KAFKA-14196: true}
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop: {topic: orders, count: 2000, every: 1ms, keys: 20}
consumers:
  billing:
    topics: [orders]
    process: 10ms
    config: {auto.offset.reset: earliest, max.poll.records: 10, auto.commit.interval.ms: 10m}
  helper: {topics: [orders], start: 8s, config: {group.id: billing, auto.offset.reset: earliest}}
steps:
  - {intercept: {api: OffsetCommit, from: billing, do: {delay: 2s}}}
expect: {reprocessed: "> 100", clean-handover: "> 0", violations: "> 0"}
fix:
  bugs: {KAFKA-14196: false}
  expect: {processed: 2000, reprocessed: 0}
