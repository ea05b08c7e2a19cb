topics: {orders: {partitions: 3, replicas: 3}}
producers:
  shop: {topic: orders, count: 1000000, every: 1ms, keys: 50, size: 20, config: {acks: 1}}
consumers:
  billing: {topics: [orders], instances: 2, config: {auto.offset.reset: earliest}}
steps:
  - {at: 500s, partition: [broker-1, [broker-2, broker-3]], for: 15s}
  - {after: 2s, kill: broker-1, for: 30s}
expect: {lost: "> 0"}
