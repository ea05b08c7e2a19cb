about: >
  A KafkaJS consumer mails a receipt for each order. It keeps up until an outage leaves a backlog that outlasts its
  session, and then mails that backlog again and again. The fix runs its twin, which sends heartbeats as it works.
topics:
  orders: {partitions: 3, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, value: '{"id": "{id}"}', partitioner: round-robin, count: 60, every: 500ms, start: 5s}
programs:
  gateway: {run: [node, gateway.js], names: [mail.example.com], restart: always}
  mailer: {run: [node, mailer.js], group: mailer, restart: always}
faults: all
settle: 90s
fix:
  programs:
    mailer: {run: [node, mailer-fixed.js]}
