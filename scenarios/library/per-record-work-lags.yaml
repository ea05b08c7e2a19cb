name: per-record-work-lags
x-chapter: Consuming
about: >
  "If nothing fails, the consumer is keeping up."

  One database call for each record costs 20 ms, so this consumer manages 50 records a second while 100 arrive.
  Nothing fails, and it falls further behind every second.

  Most of that cost is the call, not the record: make one call for each poll's batch.
topics:
  clicks: {partitions: 1, replicas: 3}
producers:
  site: {topic: clicks, count: 2000, every: 10ms, start: 5s}
consumers:
  stats: {topics: [clicks], process: 20ms, config: {auto.offset.reset: earliest}}
expect: {max_lag: "> 900", max_delay: "> 15s"}
fix:
  consumers:
    stats: {process: {batch: 19ms, record: 1ms}}
  expect: {max_lag: "< 20", max_delay: "< 1s"}
