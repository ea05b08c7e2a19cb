about: The source takes a record that is too large for the mirror's producer, which ends the mirror.
kafka: "3.9"
clusters: {a: {brokers: 1}, b: {brokers: 3}}
topics:
  a/orders: {partitions: 1, replicas: 1, config: {max.message.bytes: 5MB}}
producers:
  shop:
    topic: a/orders
    config: {max.request.size: 5MB}
    records: [{size: 100}, {size: 100}, {size: 2MB}, {size: 100}, {size: 100}]
mirrors:
  mm: {from: a, to: b, topics: [orders]}
expect: {exits: 1, unprocessed: "> 0", dropped: any}
