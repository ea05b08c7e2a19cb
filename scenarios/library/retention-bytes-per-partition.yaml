name: retention-bytes-per-partition
x-chapter: Storing and operating
about: >
  "A retention.bytes of 10 MB keeps a topic within 10 MB."

  It applies to each partition, and there are four, on a disk of 24 MB. The disk fills before retention has deleted
  anything, and the broker halts.

  Divide the room by the partitions, then leave a margin: each keeps up to segment.bytes more than its limit, plus
  what arrives until files are really deleted.
cluster: {brokers: 1, disk: {size: 24MB}}
topics:
  clicks: {partitions: 4, config: {retention.bytes: 10MB, segment.bytes: 1MiB}}
producers:
  site: {topic: clicks, count: 600, every: 5s, size: 50KB, keys: 40}
expect: {exits: "> 0", failed: "> 0", dropped: "> 0"}
fix:
  topics: {clicks: {config: {retention.bytes: 2MB}}}
  expect: {exits: 0, acked: 600, expired: "> 0"}
