about: A librdkafka producer is cut off for longer than message.timeout.ms.
topics: {orders: {partitions: 1, replicas: 3}}
producers:
  shop: {topic: orders, client: librdkafka, count: 100, every: 100ms, config: {message.timeout.ms: 3000}}
steps:
  - {at: 2s, isolate: shop, for: 20s}
