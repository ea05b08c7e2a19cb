name: schema-change
x-chapter: Consuming
about: >
  "Kafka refuses records that do not fit their topic."

  Brokers store bytes and check no schema. A new version of the shop renames a field. Billing, which still expects the
  old name, stops at the first such record, with all behind it unread.

  A registry that checks compatibility refuses the new schema, so the faulty release fails before it has written
  anything.
cluster: {brokers: 3}
registry: {compatibility: none}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  shop:
    topic: orders
    count: 100
    every: 100ms
    schema: {type: record, name: Order, fields: [{name: id, type: string}, {name: total, type: long}]}
  shop-v2:
    topic: orders
    count: 20
    start: 5050ms
    on_error: stop
    schema: {type: record, name: Order, fields: [{name: id, type: string}, {name: amount, type: long}]}
consumers:
  billing:
    topics: [orders]
    schema: {type: record, name: Order, fields: [{name: id, type: string}, {name: total, type: long}]}
    config: {auto.offset.reset: earliest}
expect: {acked: 120, processed: 51, unprocessed: 69, billing.exits: 1}
fix:
  registry: {compatibility: full}
  expect: {processed: 100, billing.exits: 0, shop-v2.exits: 1, shop-v2.acked: 0, shop-v2.dropped: 1}
