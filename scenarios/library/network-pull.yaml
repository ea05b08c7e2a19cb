x-chapter: Start here
about: >
  "With acks=all and retries, the producer rides out an outage."

  Before Kafka 2.1 it gives up on any batch that has waited for request.timeout.ms, with retries to spare. It tells
  only the callback and the future, and this application looks at neither. The broker is away for 45 seconds, and the
  records of the first 40 vanish.

  From 2.1, delivery.timeout.ms says how long a record is kept. Set it beyond the longest outage that you must
  survive, or send from an outbox.
kafka: "1.1"
cluster: {brokers: 1}
topics:
  products: {partitions: 1, replicas: 1}
producers:
  shop: {topic: products, count: 1000, every: 200ms, size: 8, send: fire-and-forget, config: {acks: all, retries: 1}}
consumers:
  search: {topics: [products], config: {auto.offset.reset: earliest}}
steps:
  - {at: 82500ms, isolate: broker-1}
  - {after: 10s, reject: broker-1}
  - {after: 35s, heal: all}
expect: {sent: 1000, dropped: "198..204"}
fix:
  kafka: "2.8"
  producers: {shop: {config: {retries: 2147483647, enable.idempotence: true, delivery.timeout.ms: 2m}}}
  expect: {acked: 1000, duplicated: 0}
