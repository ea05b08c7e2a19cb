name: linger-and-compression
about: >
  With linger.ms=0 a record leaves as soon as the connection is free, so at a moderate rate each is a request and a batch
  of its own, with a 61-byte header and nothing to compress. Waiting 100 ms makes batches that lz4 can shrink.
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
