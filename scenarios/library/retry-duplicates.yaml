name: retry-duplicates
x-chapter: Producing
about: >
  "A retry repeats only what has failed."

  The broker stores a batch and its answer is lost. The client cannot tell that from a lost request, so it sends the
  batch again, with all that was in flight behind it.

  Turn on enable.idempotence. The producer then numbers its records, and the broker recognises the second copies.
kafka: "2.8"
cluster: {brokers: 3}
topics:
  payments: {partitions: 1, replicas: 3}
producers:
  checkout: {topic: payments, count: 100, every: 10ms, config: {acks: all}}
steps:
  - {intercept: {api: Produce, from: checkout, nth: 20, do: drop-response}}
expect: {acked: 100, duplicated: "1..5"}
fix:
  producers: {checkout: {config: {enable.idempotence: true}}}
  expect: {acked: 100, duplicated: 0, reordered: 0}
