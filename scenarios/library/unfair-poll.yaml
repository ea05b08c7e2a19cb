name: unfair-poll
x-chapter: Consuming
about: >
  "A consumer takes its partitions in fair turns."

  However low max.poll.records is, poll hands out all that was fetched from one partition, up to 1 MiB, before it
  looks at the next. So an urgent record waits while another partition's backlog is worked through.

  Lower max.partition.fetch.bytes, or pause the busy partition.
topics:
  bulk: {assignment: [[1, 2, 3]]}
  alerts: {assignment: [[2, 3, 1]]}
producers:
  import: {topic: bulk, count: 2000, every: 1ms, size: 500}
  monitor: {topic: alerts, count: 20, every: 1s, start: 10s}
consumers:
  worker:
    topics: [bulk, alerts]
    process: 10ms
    config: {auto.offset.reset: earliest, max.poll.records: 10}
expect: {alerts.max_delay: "> 10s"}
fix:
  consumers:
    worker: {config: {max.partition.fetch.bytes: 16KiB}}
  expect: {alerts.max_delay: "< 1s"}
