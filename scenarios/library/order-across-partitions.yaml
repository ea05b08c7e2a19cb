name: order-across-partitions
x-chapter: Producing
about: >
  "A topic's records are read in the order in which they were sent."

  Kafka keeps order within a partition, and records without a key are spread over all of them. A consumer with a
  backlog reads one partition after another, and so applies these changes out of order, with no fault at all.

  Give records that belong together the same key.
cluster: {brokers: 3}
topics:
  changes: {partitions: 3, replicas: 3}
producers:
  editor: {topic: changes, count: 300, every: 5ms, size: 1KB}
consumers:
  index: {topics: [changes], start: 5s, config: {auto.offset.reset: earliest}}
expect: {processed: 300, reordered: 0, out_of_order: "> 0"}
fix:
  producers: {editor: {keys: [document-7]}}
  expect: {processed: 300, out_of_order: 0}
