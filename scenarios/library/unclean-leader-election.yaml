x-chapter: Start here
about: >
  "A record acknowledged with acks=all is on every replica."

  It is on every in-sync replica (the ISR), and a leader that its followers cannot reach ends up there alone. When it
  dies, unclean election hands the partition to a follower that has none of those records, and the old leader drops
  them on its return.

  Turn unclean.leader.election.enable off and set min.insync.replicas to 2. Writes then wait for the outage to end.
  A restarted leader recognises only a producer's last batch, so keep one request in flight, or retries are stored twice.
kafka: "2.8"
topics:
  orders:
    assignment: [[1, 2, 3]]
    config: {unclean.leader.election.enable: true, min.insync.replicas: 1}
producers:
  shop: {topic: orders, count: 1500, every: 100ms, config: {acks: all, enable.idempotence: true, delivery.timeout.ms: 10m}}
steps:
  - {at: 10s, partition: [broker-1, [broker-2, broker-3]]}
  - {at: 90s, kill: broker-1}
  - {after: 1s, heal: all}
  - {at: 130s, start: broker-1}
expect: {lost: "700..810"}
fix:
  topics: {orders: {config: {unclean.leader.election.enable: false, min.insync.replicas: 2}}}
  producers: {shop: {config: {max.in.flight.requests.per.connection: 1}}}
  expect: {acked: 1500, duplicated: 0}
