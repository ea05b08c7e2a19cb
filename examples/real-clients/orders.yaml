# The cluster that each of these examples tests against. A dead broker is noticed after 3 s, not Kafka's usual 9 s.
cluster:
  config: {broker.session.timeout.ms: 3s, broker.heartbeat.interval.ms: 500ms}
topics:
  orders: {partitions: 1, replicas: 3, config: {min.insync.replicas: 2}}
