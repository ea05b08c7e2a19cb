about: A topic is deleted and made again while a batch awaits its answer. One copy in each topic is no duplicate.
cluster: {config: {auto.create.topics.enable: false}}
topics: {orders: {replicas: 3}}
producers: {shop: {topic: orders, count: 1, start: 1s}}
steps:
  - {intercept: {api: Produce, do: drop-response}}
  - {at: 2s, delete_topic: orders}
  - {create_topic: {topic: orders, partitions: 1, replicas: 3}}
expect: {acked: 1, retries: "> 0", stored: 1, duplicated: 0}
