about: Brokers lose touch, stop and change places in quick succession, under producers that do and do not retry.
bugs: {KAFKA-15591: false}
topics:
  orders: {partitions: 1, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  steady: {topic: orders, count: 12, every: 1s, config: {delivery.timeout.ms: 20m}}
  hasty:
    topic: orders
    count: 16
    every: 730ms
    config: {enable.idempotence: false, retries: 0, request.timeout.ms: 600, linger.ms: 0, metadata.max.age.ms: 1s}
faults:
  kinds: [stop, kill, wipe, partition, block, intercept, elect_preferred, reassign, list_offsets]
  targets: brokers
  from: 1s
  max: 12
  max_down: 3
expect: {hasty.dropped: any, lost: any}
