about: A consumer is away for longer than delete.retention.ms.
cluster: {config: {log.cleaner.backoff.ms: 1000}}
topics: {users: {partitions: 1, replicas: 3, config: {cleanup.policy: compact, segment.ms: 1s, delete.retention.ms: 2s, min.cleanable.dirty.ratio: 0.01}}}
producers:
  a: {topic: users, every: 8s, records: [{key: k, value: v}, {key: j, value: v}, {key: k, value: null}, {key: j, value: w}, {key: j, value: x}, {key: j, value: y}, {key: j, value: z}]}
consumers:
  cache: {topics: [users], commit: after-batch, config: {auto.offset.reset: earliest}}
steps: [{at: 10s, stop: cache, for: 60s}]
