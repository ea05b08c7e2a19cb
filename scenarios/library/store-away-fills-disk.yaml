name: store-away-fills-disk
x-chapter: Storing and operating
about: >
  "With tiered storage, local.retention.ms limits what a disk holds."

  A broker deletes a segment only once it has copied it. While the object store is away nothing is copied, so nothing is
  deleted, and a disk that was sized for local retention fills up.

  Give the disks room for all that is written during an outage, and alert on the lag of copies.
cluster:
  brokers: 1
  disk: {size: 2MB}
  config: {remote.log.storage.system.enable: true, log.retention.check.interval.ms: 10s}
topics:
  clicks:
    config: {remote.storage.enable: true, local.retention.ms: 20s, segment.ms: 20s, file.delete.delay.ms: 1s}
producers:
  site: {topic: clicks, count: 200, every: 2s, size: 20KB}
steps:
  - {at: 2m, isolate: object-store, for: 4m}
until: 7m
expect: {exits: "> 0", failed: "> 0", dropped: "> 0", stuck: any}
fix:
  cluster: {disk: {size: 5MB}}
  expect: {exits: 0, acked: 200, stored: 200}
