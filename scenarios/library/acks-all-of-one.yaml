name: acks-all-of-one
x-chapter: Producing
about: >
  "With three replicas, acks=all means three copies."

  It waits for the replicas that are in sync, and that can be the leader alone. Both followers are down for
  maintenance, the leader goes on acknowledging, and then its disk is replaced.

  With min.insync.replicas=2 the leader refuses those writes, and the client holds them until there can be a second
  copy.
cluster: {brokers: 3}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 1}}
producers:
  shop: {topic: orders, count: 200, every: 100ms, start: 10s, config: {acks: all}}
steps:
  - {at: 1s, stop: [broker-2, broker-3]}
  - {at: 20s, wipe: broker-1, for: 15s}
  - {after: 1s, start: [broker-2, broker-3]}
expect: {lost: "95..105"}
fix:
  topics: {orders: {config: {min.insync.replicas: 2}}}
  expect: {acked: 200, lost: 0, errors.NOT_ENOUGH_REPLICAS: "> 0"}
