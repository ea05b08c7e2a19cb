name: deleted-product-returns
x-chapter: Producing
about: >
  "After its tombstone, a key stays deleted."

  A product is created and then deleted, over a slow link. The create is refused once and retried, so it is stored
  behind its own tombstone. Readers and compaction alike go by the last record of each key, and the product is back
  for good.

  Turn on enable.idempotence, which keeps retries in order.
kafka: "2.8"
cluster: {brokers: 3}
topics:
  products: {partitions: 1, replicas: 3, config: {cleanup.policy: compact}}
producers:
  catalog:
    topic: products
    every: 1s
    records:
      - {key: chair, value: created}
      - {key: lamp, value: created}
      - {key: lamp, value: null}
      - {key: desk, value: created}
    config: {acks: all}
steps:
  - {at: 500ms, slow: {host: catalog, latency: 600ms}, for: 5s}
  - {intercept: {api: Produce, from: catalog, do: {error: NOT_ENOUGH_REPLICAS}}}
expect: {acked: 4, reordered: 1, stale_keys: 1}
fix:
  producers: {catalog: {config: {enable.idempotence: true}}}
  expect: {acked: 4, reordered: 0, stale_keys: 0}
