about: Transactional producers that now and then abort, and a pipeline behind them, under delays and freezes.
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
    count: 18
    every: 1s
    keys: 5
    transaction: {size: 3, abort_every: 2}
    config: {request.timeout.ms: 2s, delivery.timeout.ms: 5s}
  import:
    topic: orders
    count: 2
    every: 4s
    start: 4s
    transaction: {size: 1}
    config: {request.timeout.ms: 2s, delivery.timeout.ms: 2s, linger.ms: 0}
consumers:
  billing:
    topics: [orders]
    instances: 2
    process: 50ms
    output: {topic: invoices, config: {transactional.id: billing}}
    config: {auto.offset.reset: earliest, isolation.level: read_committed, session.timeout.ms: 10s}
faults: {kinds: [intercept, pause, kill], targets: [brokers, clients], max: 5}
# A consumer waits five minutes for the answer to a join that was lost.
settle: 6m
# Faults that outlast transaction.timeout.ms may end a producer in its first transaction.
expect: {dropped: any, exits: any}
