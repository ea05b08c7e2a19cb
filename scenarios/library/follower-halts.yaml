name: follower-halts
about: >
  Three replicas and no unclean election look like enough to survive one lost disk. But the last member of an ISR leads
  again even with an empty disk, and up to 2.0.0 its followers, finding themselves ahead of it, exit at every start.
  Later releases keep running and throw their copies away. The cure is 4.1 or later with min.insync.replicas 2:
  a replica that left the ISR complete stays eligible, and leads instead.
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
