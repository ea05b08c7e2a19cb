name: slow-member-stalls-group
x-chapter: Consuming
about: >
  "A slow record holds up only its own partition."

  One instance is busy with a record for a minute when a deployment adds another. Under the classic protocol the
  others give up their partitions at once, and get them back only when the busy one has joined again.

  With group.protocol=consumer (KIP-848, from Kafka 4.0) the coordinator deals with each member by itself, and only a
  partition that moves waits for its holder.
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  shop: {topic: orders, start: 15s, count: 60, every: 500ms, keys: 3, partitioner: round-robin}
consumers:
  billing:
    topics: [orders]
    instances: 3
    commit: after-batch
    slow: {records: [shop-1], process: 1m}
    config: {auto.offset.reset: earliest}
  billing-next:
    topics: [orders]
    start: 20s
    commit: after-batch
    config: {group.id: billing, auto.offset.reset: earliest}
expect: {processed: 60, orders-1.max_delay: "> 50s"}
fix:
  consumers:
    billing: {config: {group.protocol: consumer}}
    billing-next: {config: {group.protocol: consumer}}
  expect: {processed: 60, orders-1.max_delay: "< 1s"}
