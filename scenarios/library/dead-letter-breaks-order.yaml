name: dead-letter-breaks-order
x-chapter: Consuming
about: >
  "A dead-letter topic is a safe answer to any failure."

  Parking a failed record in another topic keeps the partition moving, at the price of its order. Here a product's
  creation is parked and handled later, after the update that was meant to follow it.

  Where order matters, retry in place, or stop and call someone.
topics:
  products: {partitions: 1, replicas: 3}
  products-parked: {partitions: 1, replicas: 3}
producers:
  catalog:
    topic: products
    records:
      - {key: lamp, value: create}
      - {key: desk, value: create}
      - {key: lamp, value: update}
consumers:
  search:
    topics: [products, products-parked]
    commit: after-batch
    fail: {records: [catalog-1], times: 1}
    on_error: {do: dead-letter, topic: products-parked}
    config: {auto.offset.reset: earliest}
expect: {processed: 3, dead_lettered: 1, out_of_order: 1}
fix:
  consumers:
    search: {on_error: {do: retry, backoff: 1s, topic: unset}}
  expect: {processed: 3, dead_lettered: 0, out_of_order: 0}
