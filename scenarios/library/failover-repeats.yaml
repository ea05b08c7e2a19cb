name: failover-repeats
x-chapter: Storing and operating
about: >
  "MirrorMaker translates our offsets, so after a failover the group goes on where it stopped."

  It goes on where it was a minute or two before. MirrorMaker reads the group's offsets once a minute, rounds them down
  to a record whose place it has noted, and commits those in the other cluster once a minute. Here the group has read
  everything when it moves, and does more than half of it again.

  With every record noted and intervals of a second, this quiet move repeats nothing. A group that is behind, or whose
  cluster dies, still repeats a little, so its work must bear that.
clusters:
  a: {brokers: 1}
  b: {brokers: 1}
topics:
  a/orders: {partitions: 1}
  b/orders: {partitions: 1}
producers:
  shop: {topic: a/orders, count: 600, every: 200ms}
mirrors:
  copier: {from: a, to: b, topics: [orders], sync_offsets: true}
consumers:
  billing: {topics: [a/orders], config: {auto.offset.reset: earliest}}
  standby: {topics: [b/orders], start: manual, config: {group.id: billing, auto.offset.reset: earliest}}
steps:
  - {at: 125s, stop: billing}
  - {after: 5s, start: standby}
expect: {repeated: 397, skipped: 0}
fix:
  mirrors:
    copier:
      sync_offsets: {offset.lag.max: 0, emit.checkpoints.interval.seconds: 1, sync.group.offsets.interval.seconds: 1}
  expect: {repeated: 0, skipped: 0, standby.processed: 0}
