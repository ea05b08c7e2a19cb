about: A group commits and stops, and the log is then cut and grows past its offset. It has skipped nothing yet.
topics: {orders: {assignment: [[1]]}}
cluster: {brokers: 2, config: {log.flush.interval.messages: 1}}
producers:
  first: {topic: orders, count: 20}
  second: {topic: orders, count: 30, start: 60s}
consumers: {billing: {topics: [orders], config: {auto.offset.reset: earliest}}}
steps: [{at: 10s, stop: billing}, {at: 12s, wipe: broker-1, for: 5s}]
expect: {violations: 0, lost: 20, skipped: 0, unprocessed: 30}
