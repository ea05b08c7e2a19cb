name: idle-connection
x-chapter: Producing
about: >
  "A connection that nobody has closed is still there."

  Load balancers and NAT gateways forget a connection that idles, and tell neither end. The client would close it only
  after nine minutes. Its next request vanishes, and is sent again once request.timeout.ms has run out.

  Keep connections.max.idle.ms below the network's limit, which is one minute here.
cluster: {brokers: 1}
topics:
  orders: {partitions: 1, replicas: 1}
producers:
  shop: {topic: orders, count: 2, every: 70s, send: sync}
steps:
  - {drop_idle: {host: shop, after: 1m}}
expect: {acked: 2, max_ack_time: "> 29s"}
fix:
  producers: {shop: {config: {connections.max.idle.ms: 45s}}}
  expect: {acked: 2, max_ack_time: "< 1s"}
