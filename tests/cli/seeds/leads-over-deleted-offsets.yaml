about: A follower that differs only at deleted offsets rejoins the ISR, and leads before its next answer.
kafka: "4.2"
seed: 5
network: {latency: 10ms, jitter: 10ms}
cluster: {brokers: 3, config: {auto.create.topics.enable: false, leader.imbalance.check.interval.seconds: 20, min.insync.replicas: 1, num.replica.fetchers: 2, offsets.topic.num.partitions: 3, replica.lag.time.max.ms: 2000, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 3, config: {flush.messages: 1, segment.ms: 2000}}
producers:
  p0: {topic: orders, count: 33, every: 20ms, keys: 3, client: librdkafka, config: {enable.idempotence: true, request.required.acks: all}}
steps:
  - {at: 8s, delete_records: {topic: orders}}
meanwhile:
  - {at: 100ms, slow: {host: broker-3, latency: 1754ms}, for: 15s, max_down: 3}
  - {after: 1s, slow: {host: broker-1, latency: 321ms, bandwidth: 100000}, for: 2s, max_down: 3}
  - {when: next append of orders, stop: leader of orders-0, for: 1s, max_down: 3}
settle: 6m
expect: {violations: 0}
