about: Clients that bootstrap again outlive brokers that move, and a network that forgets idle connections.
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  shop:
    topic: orders
    count: 60
    every: 1s
    keys: 20
    config: {delivery.timeout.ms: 30m, metadata.recovery.rebootstrap.trigger.ms: 20s}
consumers:
  billing: {topics: [orders], commit: after-batch, config: {auto.offset.reset: earliest, metadata.recovery.rebootstrap.trigger.ms: 20s}}
  audit: {topics: [orders], client: librdkafka, config: {auto.offset.reset: earliest}}
faults: {kinds: [readdress, drop_idle, stop, kill, power_off, isolate], from: 5s, max: 8, targets: [brokers, controllers, billing, audit]}
expect: {acked: 60, duplicated: 0, reordered: 0, diverged: 0}
