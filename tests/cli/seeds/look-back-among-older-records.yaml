about: A share group that starts by_duration among older records, and then stops, has not passed over those that it left.
cluster: {config: {offsets.topic.num.partitions: 1, share.coordinator.state.topic.num.partitions: 1}}
topics: {orders: {partitions: 1}}
groups:
  billing: {config: {share.auto.offset.reset: "by_duration:PT1H"}}
producers:
  shop: {topic: orders, count: 10}
consumers:
  billing:
    topics: [orders]
    share: true
    start: 1s
    commit: after-batch
    fail: {records: [shop-3], times: always}
    config: {share.acquire.mode: record_limit, max.poll.records: 1}
expect: {processed: 2, unprocessed: 8, skipped: 0, exits: 1, violations: 0}
