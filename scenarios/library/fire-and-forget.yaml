name: fire-and-forget
x-chapter: Producing
about: >
  "If send() throws nothing, the record will arrive."

  send() throws nothing when a record cannot be delivered: only its future or callback tells. The brokers cannot be
  reached for longer than delivery.timeout.ms, and an application that never looks carries on as if nothing had
  happened.

  Look at every result. Where no record may go missing, use an outbox, which keeps each one in the application's
  database until Kafka has acknowledged it.
kafka: "3.9"
cluster: {brokers: 3}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  shop: {topic: orders, count: 200, every: 1s, send: fire-and-forget}
steps:
  - {at: 10500ms, reject: shop, for: 150s}
expect: {sent: 200, dropped: "> 100", unnoticed: "> 100"}
fix:
  producers: {shop: {send: outbox}}
  expect: {acked: 200, dropped: 0, unnoticed: 0, duplicated: 0}
