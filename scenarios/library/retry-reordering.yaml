x-chapter: Start here
about: >
  "A partition keeps the order in which records were sent."

  It keeps the order in which they are stored. With several requests in flight, those behind a refused one are stored
  first, and its retry lands after them.

  Turn on enable.idempotence, the default from Kafka 3.0: it numbers the records, so that the broker keeps them in
  order. Setting max.in.flight.requests.per.connection to 1 works too.
kafka: "2.8"
topics:
  products: {partitions: 1, replicas: 3}
producers:
  catalog: {topic: products, count: 200, every: 1ms, config: {acks: all, max.in.flight.requests.per.connection: 5}}
steps:
  - {at: 0s, slow: {host: catalog, latency: 5ms}}
  - {intercept: {api: Produce, from: catalog, nth: 3, do: {error: NOT_ENOUGH_REPLICAS}}}
expect: {acked: 200, reordered: "> 0", duplicated: 0}
fix:
  producers: {catalog: {config: {enable.idempotence: true}}}
  expect: {acked: 200, reordered: 0, duplicated: 0}
