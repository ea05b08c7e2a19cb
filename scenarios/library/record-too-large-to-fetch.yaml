name: record-too-large-to-fetch
about: >
  The topic takes records of up to 1 MB, and the consumer fetches 64 KiB at a time. Before KIP-74 a larger record could
  never be fetched, and nothing behind it either. Since 0.10.1 the first batch comes whole whatever the limit; with the
  old rule, the fetch size must be at least the topic's largest batch.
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
