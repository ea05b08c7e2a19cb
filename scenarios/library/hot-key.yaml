name: hot-key
x-chapter: Producing
about: >
  "Four partitions and four consumers share the work evenly."

  A key always hashes to one partition, so a customer who makes most of the traffic is one consumer's work, however
  many there are.

  A partitioner of your own can spread that customer's records, at the price of their order.
cluster: {brokers: 3}
topics:
  orders: {partitions: 4, replicas: 3}
producers:
  shop: {topic: orders, count: 1000, every: 10ms, start: 10s, keys: [acme, acme, bolt, acme, acme, crane, acme, acme, dyna, acme]}
consumers:
  billing: {topics: [orders], instances: 4, process: 25ms, config: {auto.offset.reset: earliest}}
expect: {processed: 1000, orders.skew: ">= 70", max_delay: "> 5s"}
fix:
  producers: {shop: {partitioner: {spread: [acme]}}}
  expect: {processed: 1000, orders.skew: "< 40", max_delay: "< 1s"}
