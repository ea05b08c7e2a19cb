about: Safe settings hold while brokers, three controllers and the consumers are all under fault.
cluster: {brokers: 3, controllers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  shop: {topic: orders, count: 300, every: 200ms, keys: 20, config: {delivery.timeout.ms: 30m}}
consumers:
  billing: {topics: [orders], instances: 2, process: 1ms, commit: after-batch, config: {auto.offset.reset: earliest}}
faults: {kinds: all, targets: [brokers, controllers, billing], from: 5s, max: 6}
expect: {acked: 300, duplicated: 0, reordered: 0, diverged: 0}
