about: A timeout that ends a transactional producer for good is not taken for a call to make again.
kafka: "2.3"
seed: 4
cluster: {brokers: 3, controllers: 3, config: {auto.create.topics.enable: false, log.dirs: "/a,/b", min.insync.replicas: 1, offsets.topic.num.partitions: 1, replica.lag.time.max.ms: 2000, transaction.state.log.num.partitions: 3, unclean.leader.election.enable: true}}
topics:
  orders: {partitions: 1, replicas: 3, config: {flush.messages: 1}}
producers:
  p0: {topic: orders, count: 20, every: 100ms, keys: 3, transaction: {size: 10, abort_every: 3}, client: librdkafka, config: {enable.idempotence: true, request.required.acks: all, transactional.id: p0}}
steps:
  - {at: 510ms, pause: leader of orders-0, for: 1m, max_down: 2}
settle: 6m
expect: {dropped: any, exits: any}
