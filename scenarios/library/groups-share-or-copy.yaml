name: groups-share-or-copy
x-chapter: Consuming
about: >
  "Every service that subscribes to a topic gets every record."

  Shipping's settings were copied from billing's, group.id included. Members of one group share a topic's partitions,
  so each service sees about half of the orders, and no error says so.

  Every service that needs all the records needs a group of its own.
topics:
  orders: {partitions: 2, replicas: 3}
producers:
  shop: {topic: orders, count: 200, keys: 200, start: 10s}
consumers:
  billing: {topics: [orders], config: {group.id: billing, auto.offset.reset: earliest}}
  shipping: {topics: [orders], config: {group.id: billing, auto.offset.reset: earliest}}
expect: {processed: 200, billing.processed: "70..130", shipping.processed: "70..130"}
fix:
  consumers:
    shipping: {config: {group.id: shipping}}
  expect: {billing.processed: 200, shipping.processed: 200}
