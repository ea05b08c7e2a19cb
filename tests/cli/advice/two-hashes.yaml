about: Java hashes a key with murmur2 and librdkafka with CRC32, so one key ends up in two partitions.
kafka: "2.8"
topics: {orders: {partitions: 15, replicas: 3}}
producers:
  web: {topic: orders, count: 3, keys: [TT0124]}
  batch: {topic: orders, count: 2, keys: [TT0124], client: librdkafka}
consumers:
  billing: {topics: [orders], instances: 2, config: {auto.offset.reset: earliest}}
expect: {out_of_order: "> 0"}
