about: A transactional producer that now and then aborts, and a pipeline behind it, under delays and freezes.
bugs: {KAFKA-15591: false}
cluster:
  brokers: 1
  config: {offsets.topic.num.partitions: 1, transaction.state.log.num.partitions: 1}
topics:
  orders: {partitions: 2}
  invoices: {partitions: 1}
producers:
  shop:
    topic: orders
    count: 24
    every: 1s
    keys: 5
    transaction: {size: 3, abort_every: 2}
    config: {request.timeout.ms: 2s, delivery.timeout.ms: 5s}
consumers:
  billing:
    topics: [orders]
    instances: 2
    process: 50ms
    output: {topic: invoices, config: {transactional.id: billing}}
    config: {auto.offset.reset: earliest, isolation.level: read_committed, session.timeout.ms: 10s}
faults: {kinds: [intercept, pause, kill], targets: all, max: 5}
settle: 3m
expect: {dropped: any}
