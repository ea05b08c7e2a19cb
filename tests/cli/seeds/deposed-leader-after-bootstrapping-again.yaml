about: >
  A consumer that bootstraps again forgets the leader epochs that it has seen. It believes a deposed leader, whose log
  lacks its position, and starts over. Its transactions then write each output a second time.
seed: 2
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2, 3]]}
  invoices: {assignment: [[2, 3, 1]]}
producers:
  shop: {topic: orders, count: 20, every: 400ms, config: {request.timeout.ms: 5s}}
consumers:
  billing:
    topics: [orders]
    output: {topic: invoices, config: {transactional.id: billing}}
    config: {bootstrap.servers: "broker-1:9092", auto.offset.reset: earliest, request.timeout.ms: 5s}
steps:
  - {at: 5s, partition: [broker-1, [broker-2, broker-3, controller-1]], for: 45s}
  - {at: 5s, partition: [broker-1, [shop, billing]], for: 30s}
  - {at: 36s, reject: billing, for: 3s}
expect: {duplicated: "> 0"}
fix:
  consumers: {billing: {config: {metadata.recovery.strategy: none}}}
  expect: {duplicated: 0}
