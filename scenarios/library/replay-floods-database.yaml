name: replay-floods-database
x-chapter: Consuming
about: >
  "Consumers go at the pace of their producers."

  Two services share a database that copes with 300 writes a second, and normally see a fraction of that. Started on a
  backlog, each reads as fast as it can write: Kafka sets no pace.

  Give each a rate limit, and pause its partitions while it waits, so that it keeps polling and stays in its group.
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  shop: {topic: orders, count: 1500, every: 1ms}
consumers:
  billing: {topics: [orders], start: 5s, process: 1ms, config: {auto.offset.reset: earliest}}
  shipping: {topics: [orders], start: 5s, process: 1ms, config: {auto.offset.reset: earliest}}
expect: {processed: 3000, max_rate: "> 1000"}
fix:
  consumers:
    billing: {rate: 100}
    shipping: {rate: 100}
  expect: {processed: 3000, max_rate: "<= 300"}
