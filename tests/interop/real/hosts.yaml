about: Each role and condition finds its host, and faults of processes and disks harm no record on safe settings.
cluster:
  config: {min.insync.replicas: 2, log.dirs: "/a,/b", offsets.topic.num.partitions: 2, transaction.state.log.num.partitions: 2}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  shop: {topic: orders, count: 180, every: 1s, config: {delivery.timeout.ms: 30m}}
  till: {topic: orders, count: 20, every: 1s, transaction: {size: 2}, config: {transactional.id: till, max.block.ms: 5m}}
consumers:
  billing: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, isolation.level: read_committed}}
steps:
  - {when: billing stable, pause: coordinator of billing, for: 1s}
  - {when: next transaction end, slow_disk: coordinator of till, for: 2s}
  - {when: log end of orders-0 >= 30, intercept: {api: Fetch, from: follower of orders-0, to: leader of orders-0, do: {delay: 2s}}}
  - {when: high watermark of orders-0 >= 55, fail_disk: {host: broker-1, dir: /a}, for: 10s}
  - {when: leader of orders-0 == broker-2, skew_clock: {host: broker-3, by: 2s}, for: 1s}
  - {when: isr of orders-0 == 3, not_before: 15s, fill_disk: {host: broker-3, dir: /a}, for: 5s}
  - {when: isr of orders-0 == 3, not_before: 10s, wipe: broker-2, for: 1s}
  - {when: isr of orders-0 == 3, not_before: 25s, kill: controller, for: 1s}
  - {when: next append of orders-0, not_before: 25s, power_off: that host, for: 1s}
  - {when: next election of orders-0, block: {from: broker-1, to: broker-3}, for: 1s}
  - {when: isr of orders-0 == 3, not_before: 5s, reject: follower of orders-0, for: 1s}
  - {after: 2s, corrupt: {host: follower of orders-0, partition: orders-0}}
expect: {shop.acked: 180, duplicated: 0, offline_directories: 2, diverged: "> 0"}
