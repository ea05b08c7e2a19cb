name: slow-store-starves-replay
x-chapter: Storing and operating
about: >
  "A slow object store makes a replay slow."

  It stops it. A fetch waits remote.fetch.max.wait.ms for the store, and then returns empty, with no error. What the
  store brings a moment later is thrown away, and the next fetch starts over.

  Set remote.fetch.max.wait.ms well above the store's slowest answers.
cluster:
  config: {remote.log.storage.system.enable: true, log.retention.check.interval.ms: 10s}
topics:
  orders:
    replicas: 3
    config: {remote.storage.enable: true, local.retention.ms: 10s, segment.ms: 10s}
producers:
  shop: {topic: orders, count: 100, every: 200ms}
consumers:
  audit: {topics: [orders], start: 80s, config: {auto.offset.reset: earliest}}
steps:
  - {at: 75s, slow: {host: object-store, latency: 300ms}, for: 5m}
expect: {max_delay: "> 5m"}
fix:
  cluster: {config: {remote.fetch.max.wait.ms: 10s}}
  expect: {max_delay: "< 100s"}
