name: acks-zero
x-chapter: Producing
about: >
  "If the producer reports no error, the record has reached Kafka."

  With acks=0 a record counts as written once it is in the socket. The link goes silent and the connection is then
  reset, and the application is told of success all along.

  With acks=all the client waits for an answer, and sends the record again if none comes.
cluster: {brokers: 3}
topics:
  clicks: {partitions: 1, replicas: 3}
producers:
  site: {topic: clicks, count: 300, every: 20ms, config: {acks: 0}}
steps:
  - {at: 2s, isolate: site}
  - {after: 2s, reject: site}
  - {after: 100ms, heal: all}
expect: {acked: 300, failed: 0, lost: "95..105", unnoticed: "95..105"}
fix:
  producers: {site: {config: {acks: all}}}
  expect: {acked: 300, lost: 0, duplicated: 0}
