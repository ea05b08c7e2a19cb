about: Consumers that wait for no time between retries look for their coordinator while every broker is down.
producers:
  shop: {topic: orders, count: 5}
consumers:
  old: {topics: [orders], client: java 0.11, config: {auto.offset.reset: earliest, retry.backoff.ms: 0}}
  new: {topics: [orders], config: {auto.offset.reset: earliest, retry.backoff.max.ms: 0}}
steps:
  - {at: 10s, kill: brokers, for: 5s}
expect: {unprocessed: 0}
