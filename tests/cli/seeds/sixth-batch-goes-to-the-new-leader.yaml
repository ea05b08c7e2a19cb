about: >
  Five batches wait for a leader that has lost power, and a sixth goes to the new one, which then forgets the first
  (KAFKA-9199). Its retries are out of order until it expires, and the other four are stored again under a new epoch.
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2, 3], [2, 3, 1]]}
producers:
  shop: {topic: orders, count: 60, every: 400ms, keys: 20, config: {delivery.timeout.ms: 1m, metadata.max.age.ms: 5s}}
steps:
  - {at: 1500ms, intercept: {api: Produce, to: broker-1, do: drop-response}}
  - {at: 8s, power_off: broker-1}
expect: {duplicated: 4, ghosts: 1}
fix:
  producers: {shop: {config: {max.in.flight.requests.per.connection: 1}}}
  expect: {duplicated: 0, acked: 60}
