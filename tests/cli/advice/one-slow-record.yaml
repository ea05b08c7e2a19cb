about: One record takes longer than max.poll.interval.ms, on each member in turn.
topics: {orders: {partitions: 3, replicas: 3, config: {min.insync.replicas: 2}}}
producers: {shop: {topic: orders, count: 30}}
consumers: {billing: {topics: [orders], instances: 2, client: librdkafka, commit: after-record, slow: {records: [shop-5], process: 400s}, config: {auto.offset.reset: earliest}}}
