name: long-session-stalls
x-chapter: Consuming
about: >
  "Slow work needs a long session timeout."

  session.timeout.ms was raised to five minutes to allow for slow work, which it has nothing to do with. It is how
  long the group takes to notice a crash, and for that long nobody reads the dead instance's partitions.

  Keep the session short, and give slow work a long max.poll.interval.ms.
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop: {topic: orders, count: 100, every: 500ms, keys: 20}
consumers:
  billing:
    topics: [orders]
    instances: 2
    commit: after-batch
    config: {auto.offset.reset: earliest, session.timeout.ms: 5m}
steps:
  - {at: 20s, kill: billing-1}
expect: {max_delay: "> 290s"}
fix:
  consumers:
    billing: {config: {session.timeout.ms: 10s, max.poll.interval.ms: 10m}}
  expect: {max_delay: "< 15s"}
