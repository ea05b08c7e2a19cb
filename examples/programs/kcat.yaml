about: >
  kcat writes with acks=1 while its leader is cut off from the followers and then dies. What that leader
  acknowledged alone is lost. A second kcat reads as a group.
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
programs:
  shop:
    run: [kcat, -P, -E, -b, $KAFKA_BOOTSTRAP_SERVERS, -t, orders, -X, acks=1]
    # kcat reads 1,024 bytes at a time, so a line of that length is sent as soon as it is written.
    input: {count: 300, every: 20ms, size: 1023}
  billing:
    run: [kcat, -E, -b, $KAFKA_BOOTSTRAP_SERVERS, -X, auto.offset.reset=earliest, -G, billing, orders]
    group: billing
steps:
  - {at: 2s, partition: [broker-1, [broker-2, broker-3]], for: 15s}
  - {after: 2s, kill: broker-1, for: 30s}
expect: {acked: 300, lost: "95..105"}
fix:
  programs:
    shop: {run: [kcat, -P, -E, -b, $KAFKA_BOOTSTRAP_SERVERS, -t, orders, -X, acks=all]}
  expect: {acked: 300, processed: 300, lost: 0}
