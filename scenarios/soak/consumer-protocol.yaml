about: Groups of the consumer protocol (KIP-848) miss nothing, and a transactional one writes each input once.
cluster: {brokers: 3, controllers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {partitions: 3, replicas: 3}
  invoices: {partitions: 2, replicas: 3}
producers:
  shop:
    topic: orders
    count: 150
    every: 400ms
    keys: 20
    # With more in flight, a change of leader can bring on KAFKA-9199, and with it duplicates.
    config: {delivery.timeout.ms: 30m, max.block.ms: 30m, max.in.flight.requests.per.connection: 1}
consumers:
  billing:
    topics: [orders]
    instances: 2
    output: {topic: invoices, config: {transactional.id: billing}}
    config:
      group.protocol: consumer
      auto.offset.reset: earliest
      isolation.level: read_committed
      # One that bootstraps again can believe a deposed leader, and start over.
      metadata.recovery.strategy: none
  ledger:
    topics: [invoices]
    instances: 2
    config: {group.protocol: consumer, auto.offset.reset: earliest, isolation.level: read_committed}
faults: {kinds: all, targets: [brokers, controllers, billing, ledger], from: 5s, max: 6}
expect: {acked: ">= 150", duplicated: 0, aborted_reads: 0, diverged: 0}
