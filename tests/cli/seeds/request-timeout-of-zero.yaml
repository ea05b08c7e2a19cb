about: A consumer with no time for a request asks for its first offsets while it is still connecting to the leaders.
topics:
  orders: {partitions: 6}
producers:
  shop: {topic: orders, count: 5}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest, request.timeout.ms: 0}}
until: 10s
settle: 10s
expect: {violations: 0}
