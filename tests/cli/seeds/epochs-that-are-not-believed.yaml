about: A later client believes no leader epoch from a broker of 2.3 (KAFKA-9212), and so misses a truncation.
kafka: "2.3"
cluster: {brokers: 2, config: {log.flush.interval.messages: 1}}
topics: {orders: {assignment: [[1]]}}
producers:
  first: {topic: orders, count: 20}
  second: {topic: orders, count: 30, start: 60s}
consumers: {billing: {topics: [orders], client: java 3.9, config: {auto.offset.reset: earliest}}}
steps: [{at: 10s, stop: billing, for: 60s}, {at: 12s, wipe: broker-1, for: 5s}]
expect: {violations: 0, lost: 20, skipped: 20}
