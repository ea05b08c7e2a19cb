about: >
  The brokers and the controller disagree. The controller decides the counts of a declared topic, a broker's session and
  unclean election. Who decides the rest depends on the release and its features, so each case adds what it expects.
cluster:
  brokers: 2
  config: {min.insync.replicas: 2, num.partitions: 2, broker.session.timeout.ms: 30s, auto.create.topics.enable: true}
  controller_config:
    num.partitions: 3
    default.replication.factor: 2
    broker.session.timeout.ms: 5s
    unclean.leader.election.enable: true
topics:
  orders: {assignment: [[1, 2]]}
  declared: {}
producers:
  clerk: {topic: undeclared, count: 1, config: {acks: 1}}
  shop:
    {topic: orders, count: 20, start: 5s, config: {acks: all, request.timeout.ms: 2s, delivery.timeout.ms: 3s}}
  till: {topic: orders, count: 20, start: 5s, config: {acks: 1}}
steps:
  - {when: isr of declared-2 == 2, list_offsets: declared-2}
  - {at: 3s, stop: broker-2}
  - {at: 12s, kill: broker-1}
  - {when: leader of orders-0 == none, within: 7s, start: broker-2}
  - {when: leader of orders-0 == broker-2, start: broker-1}
expect: {till.lost: 20, lost: any, dropped: any}
