about: A frozen consumer carries its position over into a new topic of the same name.
kafka: "2.7"
cluster: {config: {auto.create.topics.enable: false}}
topics: {orders: {partitions: 1, replicas: 3}}
producers:
  before: {topic: orders, count: 20, client: librdkafka}
  after: {topic: orders, count: 100, every: 1ms, start: manual, client: librdkafka}
consumers:
  billing: {topics: [orders], client: librdkafka, config: {auto.offset.reset: earliest}}
steps:
  - {at: 20s, pause: billing, for: 3s}
  - {delete_topic: orders}
  - {create_topic: {topic: orders, partitions: 1, replicas: 3}}
  - {start: after}
expect: {skipped: 20}
