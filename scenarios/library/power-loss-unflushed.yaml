name: power-loss-unflushed
x-chapter: Storing and operating
about: >
  "An acknowledged record is on disk."

  It is in the replicas' page caches. That is enough while they fail one at a time. When all three share a power
  supply, the last seconds of acknowledged records can go with it.

  With flush.messages=1 each replica syncs before it answers, which slows every write. The usual answer is to keep the
  replicas where they do not fail together.
topics:
  orders: {replicas: 3, config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 200, every: 10ms, config: {acks: all}}
steps:
  - {when: shop.acked >= 200, power_off: brokers, for: 20s}
expect: {acked: 200, lost: "> 0"}
fix:
  topics: {orders: {config: {flush.messages: 1}}}
  expect: {acked: 200, lost: 0}
