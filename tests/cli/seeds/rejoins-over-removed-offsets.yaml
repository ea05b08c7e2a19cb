about: A deposed leader rejoins the ISR with other records at offsets that retention has removed from its successor.
kafka: "2.3"
cluster: {config: {offsets.topic.num.partitions: 1, log.retention.check.interval.ms: 5s}}
topics: {orders: {replicas: 3, config: {retention.ms: 5s, segment.ms: 1s}}}
producers:
  p0: {topic: orders, client: librdkafka, every: 300ms, config: {message.timeout.ms: 5s}}
  p1: {topic: orders, every: 300ms, config: {acks: 1}}
steps: [{at: 6s, partition: [leader of orders-0, controller], for: 40s}]
expect: {violations: 0, lost: any, dropped: any}
