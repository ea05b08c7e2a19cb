about: A transactional pipeline writes each committed input once, whatever befalls it, the brokers or the controllers.
cluster: {brokers: 3, controllers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {partitions: 2, replicas: 3}
  invoices: {partitions: 2, replicas: 3}
producers:
  shop:
    topic: orders
    count: 150
    every: 400ms
    keys: 20
    send: outbox
    transaction: {size: 3, abort_every: 5}
    config: {delivery.timeout.ms: 30m, max.block.ms: 30m}
consumers:
  billing:
    topics: [orders]
    instances: 2
    output: {topic: invoices, config: {transactional.id: billing}}
    config: {auto.offset.reset: earliest, isolation.level: read_committed}
  ledger: {topics: [invoices], commit: after-batch, config: {auto.offset.reset: earliest, isolation.level: read_committed}}
faults: {kinds: all, targets: [brokers, controllers, billing], from: 5s, max: 6}
expect: {duplicated: 0, aborted_reads: 0, diverged: 0}
