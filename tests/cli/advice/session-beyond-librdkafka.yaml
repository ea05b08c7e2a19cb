about: The brokers demand a longer session than librdkafka can ask for.
cluster: {config: {group.min.session.timeout.ms: 7200000, group.max.session.timeout.ms: 7200000}}
producers:
  shop: {topic: orders, count: 5}
consumers:
  billing: {topics: [orders], client: librdkafka, config: {auto.offset.reset: earliest}}
until: 1m
settle: 1m
expect: {exits: 1, unprocessed: 5}
