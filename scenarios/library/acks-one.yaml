name: acks-one
x-chapter: Producing
about: >
  "Once the leader has a record, it is safe."

  With acks=1 the leader answers before any follower has the record. Its followers cannot reach it for two seconds,
  and then it dies. They are still in the ISR, so one is elected, cleanly, without those records.

  With acks=all those records are not acknowledged yet, and the client sends them to the new leader.
cluster: {brokers: 3}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 300, every: 20ms, config: {acks: 1}}
steps:
  - {at: 2s, partition: [broker-1, [broker-2, broker-3]], for: 15s}
  - {after: 2s, kill: broker-1, for: 30s}
expect: {acked: 300, lost: "95..105"}
fix:
  producers: {shop: {config: {acks: all}}}
  expect: {acked: 300, lost: 0, duplicated: 0}
