name: gc-pause-commit-fails
x-chapter: Consuming
about: >
  "Only one member of a group works on a partition at a time."

  A pause of the whole process stops its heartbeats too. The group gives its partitions to the other instance, which
  does the batch again. The first wakes, finishes that batch unaware, and has its commit refused.

  A session.timeout.ms above the longest pause avoids this. Since no timeout covers every pause, make the work safe to
  repeat as well.
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop: {topic: orders, count: 400, every: 1ms, keys: 20}
consumers:
  billing:
    topics: [orders]
    instances: 2
    process: 20ms
    commit: after-batch
    config: {auto.offset.reset: earliest, session.timeout.ms: 10s}
steps:
  - {when: billing.processed >= 100, pause: billing-1, for: 25s}
expect: {failed_commits: ">= 1", reprocessed: "> 100"}
fix:
  consumers:
    billing: {deduplicate: true, config: {session.timeout.ms: 45s}}
  expect: {processed: 400, failed_commits: 0, reprocessed: 0}
