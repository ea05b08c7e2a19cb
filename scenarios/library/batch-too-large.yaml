name: batch-too-large
x-chapter: Producing
about: >
  "Small records cannot be too large."

  The broker's size limit applies to a batch, not to a record. With batch.size above it, small records are refused
  together. The client splits a refused batch into pieces of batch.size, which gives the same batch again, until
  delivery.timeout.ms ends it; from 0.11 to 2.0 nothing does.

  Keep batch.size within the topic's max.message.bytes.
kafka: "2.8"
cluster: {brokers: 3}
topics:
  events: {partitions: 1, replicas: 3, config: {max.message.bytes: 4KiB}}
producers:
  tracker:
    topic: events
    count: 100
    every: 1ms
    config: {batch.size: 64KiB, linger.ms: 200ms, request.timeout.ms: 2s, delivery.timeout.ms: 5s}
steps:
  - {at: 0s, slow: {host: tracker, latency: 10ms}, for: 10s}
expect: {dropped: 100, errors.MESSAGE_TOO_LARGE: "> 100"}
fix:
  producers: {tracker: {config: {batch.size: 4KiB}}}
  expect: {acked: 100, errors.MESSAGE_TOO_LARGE: 0}
