name: brokers-move
x-chapter: Producing
about: >
  "The bootstrap name leads to the brokers, so a client will find them wherever they come back."

  A client uses bootstrap.servers once, and from then on the addresses that brokers advertise. Here all brokers are
  replaced at once, and nothing answers at the old addresses. Java before 3.8 tries them until it is restarted. From 4.0
  it bootstraps again, but after five minutes, when its records have expired.

  Lower metadata.recovery.rebootstrap.trigger.ms, or have brokers advertise names that follow them.
cluster: {brokers: 3}
topics:
  orders: {partitions: 1, replicas: 3, config: {flush.messages: 1}}
producers:
  shop: {topic: orders, count: 6, every: 2s, config: {request.timeout.ms: 5s, delivery.timeout.ms: 1m}}
steps:
  - {at: 5s, readdress: brokers}
  - {power_off: brokers, for: 1s}
expect: {acked: 3, dropped: 3}
fix:
  producers: {shop: {config: {metadata.recovery.rebootstrap.trigger.ms: 10s}}}
  expect: {acked: 6, dropped: 0}
