about: A minute of three nodes at 10 records a second, under random faults.
cluster: {brokers: 3, controllers: combined}
topics:
  orders: {partitions: 3, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 600, every: 100ms, keys: 20, config: {delivery.timeout.ms: 30m}}
consumers:
  billing: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest}}
faults: {kinds: [stop, kill, power_off, pause, isolate, reject, slow], targets: brokers, from: 5s, max: 3}
expect: {acked: 600}
