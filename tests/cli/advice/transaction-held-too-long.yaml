about: A transaction is held open for longer than transaction.timeout.ms.
topics: {orders: {partitions: 3, replicas: 3, config: {min.insync.replicas: 2}}}
producers: {shop: {topic: orders, count: 20, transaction: {size: 5, hold: 90s}}}
consumers: {billing: {topics: [orders], config: {auto.offset.reset: earliest, isolation.level: read_committed}}}
