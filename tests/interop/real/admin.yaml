about: Each of the administrator's verbs has its effect.
cluster:
  brokers: 2
  config: {log.dirs: "/a,/b", offsets.topic.num.partitions: 2}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  shop: {topic: orders, count: 40, every: 100ms}
  till: {topic: notes, count: 10, start: manual}
consumers:
  billing: {topics: [orders], start: manual}
steps:
  - {at: 1s, create_topic: {topic: notes, replicas: 2}}
  - {at: 2s, start: till}
  - {add_broker: broker-3}
  - {at: 5s, reassign: {partition: orders-0, to: [3, 2]}}
  - {when: leader of orders-0 == broker-3, reassign: {partition: orders-0, broker: 3, dir: /b}}
  - {after: 3s, delete_records: {partition: orders-0, before: 10}}
  - {when: log start of orders-0 on broker-2 == 10, reset_offsets: {group: billing, to: 10}}
  - {after: 2s, start: billing}
  - {alter_config: {topic: orders, config: {min.insync.replicas: 1}}}
  - {add_partitions: {topic: notes, to: 2}}
  - {list_offsets: orders-0}
  - {after: 1s, delete_topic: notes}
  - {when: billing.processed >= 30, rolling_restart: broker-3}
  - {when: isr of orders-0 == 2, not_before: 5s, elect_preferred: orders}
  - {when: leader of orders-0 == broker-3, isolate: broker-1, for: 1s}
expect: {acked: 50, processed: 30, skipped: 10, orders-0.start: 10, broker-1.replicas: 0, broker-3.leaders: 1}
