about: Two producers have one transactional.id.
topics: {orders: {partitions: 2, replicas: 3}}
producers:
  first: {topic: orders, count: 100, transaction: {size: 10}, config: {transactional.id: same}}
  second: {topic: orders, count: 100, start: 300ms, transaction: {size: 10}, config: {transactional.id: same}}
