name: session-is-the-brokers
x-chapter: Consuming
about: >
  "The new group protocol gets over a crash faster."

  With group.protocol=consumer a client that states session.timeout.ms does not start, so a team's 10 seconds go when it
  migrates. The brokers' 45 seconds take their place, and for that long nobody reads a dead instance's partitions.

  Set the session on the brokers, or for one group, and lower the brokers' minimum to allow it.
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop: {topic: orders, start: 15s, count: 40, every: 500ms, keys: 20}
consumers:
  billing:
    topics: [orders]
    instances: 2
    commit: after-batch
    config: {auto.offset.reset: earliest, group.protocol: consumer}
steps:
  - {at: 20s, kill: billing-1}
expect: {processed: 40, max_delay: "> 35s"}
fix:
  cluster:
    config: {group.consumer.session.timeout.ms: 10s, group.consumer.min.session.timeout.ms: 10s}
  expect: {processed: 40, max_delay: "< 16s"}
