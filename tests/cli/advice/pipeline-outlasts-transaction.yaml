about: The work of one poll takes a pipeline longer than transaction.timeout.ms.
topics: {in: {partitions: 1, replicas: 3}, out: {partitions: 1, replicas: 3}}
producers:
  shop: {topic: in, count: 50}
consumers:
  pipe:
    topics: [in]
    process: 2s
    config: {auto.offset.reset: earliest, isolation.level: read_committed}
    output: {topic: out, config: {transactional.id: pipe, transaction.timeout.ms: 5000}}
