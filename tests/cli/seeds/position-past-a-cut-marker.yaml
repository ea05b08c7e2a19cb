about: A consumer without leader epochs has passed a marker that an unclean election then cuts.
kafka: "2.0"
seed: 3
cluster: {brokers: 3, controllers: combined, config: {auto.create.topics.enable: false, group.initial.rebalance.delay.ms: 0, min.insync.replicas: 1, num.replica.fetchers: 2, offsets.topic.num.partitions: 1, replica.lag.time.max.ms: 10000, transaction.state.log.num.partitions: 3, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 3}
  invoices: {partitions: 2, replicas: 3}
producers:
  p0: {topic: orders, count: 7, every: 300ms, keys: 3, transaction: {size: 1}, client: librdkafka, config: {enable.idempotence: true, request.required.acks: all, transactional.id: p0}}
  p1: {topic: orders, count: 120, every: 300ms, keys: 20, config: {acks: all, batch.size: 400, enable.idempotence: false}}
consumers:
  pipe: {topics: [orders], output: {topic: invoices, config: {transactional.id: pipe}}, config: {auto.offset.reset: latest, isolation.level: read_committed}}
  reader: {topics: [invoices], commit: after-batch, client: librdkafka, config: {auto.offset.reset: latest, enable.auto.commit: false, isolation.level: read_committed}}
steps:
  - {at: 2s, power_off: follower of invoices-1, for: 40s, max_down: 3}
  - {when: next high watermark of orders, power_off: leader of invoices-0, for: 1s, max_down: 3}
  - {when: next group change of reader, power_off: that host, for: 1s, max_down: 3}
until: 90s
settle: 6m
expect: {violations: 0, lost: any, dropped: any, skipped: any}
