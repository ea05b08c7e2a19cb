about: Before 2.0 a consumer waits five minutes for the answer to a fetch.
kafka: "1.1"
cluster: {config: {offsets.topic.num.partitions: 1}}
topics: {orders: {assignment: [[3, 2, 1]]}}
producers: {shop: {topic: orders, count: 40, every: 2s, config: {acks: all, retries: 10}}}
consumers: {billing: {topics: [orders], config: {auto.offset.reset: earliest}}}
steps: [{at: 11s, power_off: broker-3, for: 40s}]
settle: 3m
