name: linger-and-compression
x-chapter: Producing
about: >
  "The producer makes good batches by itself."

  With linger.ms=0, the default before Kafka 4.0, a record leaves as soon as the connection is free. At a moderate
  rate each is a request and a batch of its own, with a 61-byte header and nothing to compress.

  A linger.ms of 100 makes batches, and compression.type=lz4 shrinks them. Each record waits up to that much longer.
kafka: "3.9"
cluster: {brokers: 3}
topics:
  events: {partitions: 1, replicas: 3}
producers:
  tracker: {topic: events, count: 1000, every: 5ms}
expect: {acked: 1000, produce_requests: "> 900", events-0.bytes: "> 160KB"}
fix:
  producers: {tracker: {config: {linger.ms: 100ms, compression.type: lz4}}}
  expect: {acked: 1000, produce_requests: "< 60", events-0.bytes: "< 30KB", max_ack_time: "< 300ms"}
