name: send-blocks
x-chapter: Producing
about: >
  "send() never blocks."

  It is asynchronous only once the client knows the topic. This service starts while the brokers are unreachable, and
  its first order holds the calling thread for max.block.ms, a whole minute, and then fails.

  Ask for the topic's partitions before taking orders, and lower max.block.ms to what a caller can bear.
cluster: {brokers: 3}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 20, every: 1s, start: 1s}
steps:
  - {at: 0s, isolate: shop, for: 70s}
expect: {max_send_block: 60s, failed: 1, dropped: 1}
fix:
  producers: {shop: {prefetch_metadata: true, config: {max.block.ms: 1s}}}
  expect: {max_send_block: 0s, acked: 20}
