name: slow-processing-rebalance
x-chapter: Consuming
about: >
  "A consumer that sends heartbeats stays in its group."

  Heartbeats go on while a batch is being worked on, but once polls are more than max.poll.interval.ms apart the
  consumer leaves its group. Its commit is refused, it rejoins, and it is handed the same batch, which takes just as
  long.

  Lower max.poll.records until a batch is done well within that interval.
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 600, every: 1ms}
consumers:
  billing:
    topics: [orders]
    process: 50ms
    commit: after-batch
    config: {auto.offset.reset: earliest, max.poll.interval.ms: 20s}
settle: 2m
expect: {rebalances: ">= 4", failed_commits: ">= 4", reprocessed: 500, processed: ">= 2000", unprocessed: 100, stuck: "> 0"}
fix:
  consumers:
    billing: {config: {max.poll.records: 100}}
  expect: {processed: 600, rebalances: 1, failed_commits: 0}
