name: record-too-large-to-fetch
x-chapter: Consuming
about: >
  "Whatever a topic accepts, its consumers can read."

  True since Kafka 0.10.1 (KIP-74), from when a fetch's first batch comes whole whatever the limit. This file restores
  the rule before that. The topic takes batches of up to 1 MiB and the consumer fetches 64 KiB at a time, so a larger
  record can never be fetched, and nothing behind it either.

  Under the old rule, max.partition.fetch.bytes must be at least the topic's max.message.bytes.
bugs: {KIP-74: true}
topics:
  documents: {partitions: 1, replicas: 3}
producers:
  scanner:
    topic: documents
    every: 100ms
    records: [{size: 1KiB}, {size: 1KiB}, {size: 100KiB}, {size: 1KiB}, {size: 1KiB}]
consumers:
  archive:
    topics: [documents]
    config: {auto.offset.reset: earliest, max.partition.fetch.bytes: 64KiB}
expect: {processed: 2, unprocessed: 3, exits: 1}
fix:
  consumers:
    archive: {config: {max.partition.fetch.bytes: 2MiB}}
  expect: {processed: 5}
