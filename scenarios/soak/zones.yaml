about: Safe settings hold while whole zones fail, and consumers read from the followers in their own.
cluster:
  brokers: 4
  controllers: 3
  racks: [a, b, c]
  config: {min.insync.replicas: 2, replica.selector.class: org.apache.kafka.common.replica.RackAwareReplicaSelector}
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  shop: {topic: orders, count: 200, every: 300ms, keys: 20, config: {delivery.timeout.ms: 30m}}
consumers:
  billing:
    topics: [orders]
    instances: 2
    rack: [a, b]
    commit: after-batch
    config: {client.rack: "{rack}", auto.offset.reset: earliest}
faults: {kinds: all, targets: [brokers, controllers, billing, rack a, rack b, rack c], from: 5s, max: 6}
expect: {acked: 200, duplicated: 0, reordered: 0, diverged: 0}
