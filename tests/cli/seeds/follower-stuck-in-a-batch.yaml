about: Before KIP-279 a follower that has parted from its leader can be stuck in the middle of a batch.
kafka: "1.1"
seed: 5
network: {latency: 10ms, jitter: 10ms}
cluster: {brokers: 3, config: {auto.create.topics.enable: false, min.insync.replicas: 1, offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 1, replicas: 3}
producers:
  p0: {topic: orders, count: 6, every: 500ms, config: {acks: 1, enable.idempotence: false}}
steps:
  - {at: 1s, rolling_restart: brokers, max_down: 3}
  - {after: 100ms, kill: leader of orders-0, for: 1s, max_down: 3}
  - {when: next high watermark of orders, wipe: {host: leader of orders-0, dir: /tmp/kafka-logs}, for: 1s, max_down: 3}
until: 90s
settle: 6m
expect: {violations: 0, lost: any}
