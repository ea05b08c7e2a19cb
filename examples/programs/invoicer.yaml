about: >
  A transactional pipeline in C, under random faults. It may process an order again, yet no invoice is stored twice.
  Build it first: cc invoicer.c -o invoicer -lrdkafka
topics:
  orders: {partitions: 2, replicas: 3, config: {min.insync.replicas: 2}}
  invoices: {partitions: 2, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 100, every: 200ms, keys: 20}
programs:
  invoicer: {run: [./invoicer], group: invoicer, topics: [orders], output: invoices}
consumers:
  mailer:
    topics: [invoices]
    commit: external
    config: {isolation.level: read_committed, auto.offset.reset: earliest}
faults: {kinds: [kill, stop, pause, isolate], targets: [brokers, invoicer], max: 3}
expect: {mailer.processed: 100, duplicated: 0, invoicer.dropped: any}
