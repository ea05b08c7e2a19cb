about: Eight days pass while one consumer goes on auto-committing and another has just been killed.
topics:
  orders: {partitions: 3, replicas: 3}
producers:
  shop: {topic: orders, count: 100}
consumers:
  live: {topics: [orders], config: {auto.offset.reset: earliest}}
  dead: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - {at: 20s, kill: dead}
  - {skip: 8d}
expect: {processed: 200}
