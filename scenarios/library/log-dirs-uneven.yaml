name: log-dirs-uneven
x-chapter: Storing and operating
about: >
  "A broker fills its disks evenly."

  A new replica goes to whichever of the log.dirs has the fewest partitions, however large they are. The two busy
  topics land on the same disk, which fills and goes offline while the other is all but empty.

  Watch each disk, and move replicas between them. Moving one of these two evens it out.
cluster:
  brokers: 1
  disk: {size: 3MB}
  config: {log.dirs: "/disk1,/disk2"}
topics:
  clicks: {}
  notes: {}
  views: {}
producers:
  site: {topic: clicks, count: 200, every: 1s, size: 10KB}
  player: {topic: views, count: 200, every: 1s, size: 10KB}
expect: {offline_directories: 1, failed: "> 0", dropped: "> 0", stuck: 2}
fix:
  steps:
    - {at: 10s, reassign: {partition: views-0, broker: 1, dir: /disk2}}
  expect: {offline_directories: 0, acked: 400}
