about: A second broker is stopped while the first is still down.
topics: {orders: {partitions: 3, replicas: 3, config: {min.insync.replicas: 2}}}
producers:
  shop: {topic: orders, count: 1000, every: 100ms}
steps:
  - {at: 10s, stop: broker-1, for: 40s}
  - {at: 45s, stop: broker-2, for: 40s}
expect: {unavailable: "> 1s"}
