name: follower-halts
x-chapter: Storing and operating
about: >
  "Three replicas, with unclean election off, survive one lost disk."

  The last member of an ISR leads again even with an empty disk. Up to Kafka 2.0.0 its followers, finding themselves
  ahead of it, exit at every start. Later releases keep running and throw their copies away.

  Use 4.1 or later with min.insync.replicas=2. A replica that left the ISR with all that was committed then stays
  eligible, and leads instead.
kafka: "1.1"
topics:
  orders: {assignment: [[1, 2, 3]]}
  clicks: {assignment: [[2]]}
producers:
  shop: {topic: orders, count: 100, config: {acks: all}}
steps:
  - {at: 5s, stop: broker-2}
  - {stop: broker-3}
  - {after: 1s, wipe: broker-1, for: 1s}
  - {after: 20s, start: [broker-2, broker-3]}
expect: {exits: ">= 2", stuck: "> 0", lost: 100}
fix:
  kafka: "4.1"
  topics: {orders: {config: {min.insync.replicas: 2}}}
  expect: {acked: 100, exits: 0, lost: 0}
