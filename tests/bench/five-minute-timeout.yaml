about: Real librdkafka, in kcat, waits out its five-minute message.timeout.ms for a broker that it cannot reach.
topics:
  orders: {replicas: 3}
programs:
  shop:
    run: [kcat, -P, -E, -b, $KAFKA_BOOTSTRAP_SERVERS, -t, orders]
    input: {count: 20, every: 100ms, size: 1023}
steps:
  - {at: 950ms, isolate: shop}
expect: {acked: 10, dropped: any, exits: 1}
