name: controller-decides-min-isr
x-chapter: Producing
about: >
  "Every broker's file says min.insync.replicas=2, so that is what our topics get."

  From Kafka 4.1 a new cluster has eligible leader replicas. Its controller then stores its own min.insync.replicas as
  the default of the whole cluster, which wins over the brokers' files. This controller's file says nothing, so that is
  1: the leader acknowledges alone, and then its disk is replaced.

  With min.insync.replicas=2 in the controller's file too, the leader refuses those writes. In a cluster that has
  already started, set the stored default with kafka-configs.
cluster:
  brokers: 3
  config: {min.insync.replicas: 2}
  controller_config: {}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  shop: {topic: orders, count: 200, every: 100ms, start: 10s, config: {acks: all}}
steps:
  - {at: 1s, stop: [broker-2, broker-3]}
  - {at: 20s, wipe: broker-1, for: 15s}
  - {after: 1s, start: [broker-2, broker-3]}
expect: {lost: "95..105"}
fix:
  cluster: {controller_config: {min.insync.replicas: 2}}
  expect: {acked: 200, lost: 0, errors.NOT_ENOUGH_REPLICAS: "> 0"}
