about: A broker starts while its disk is failed, and exits. The end of that fault brings it back.
topics: {orders: {assignment: [[1, 2]], config: {min.insync.replicas: 2}}}
producers: {shop: {topic: orders, count: 20, every: 1s}}
steps:
  - {at: 1s, kill: broker-2, for: 2s}
  - {fail_disk: broker-2, for: 15s}
expect: {acked: 20, broker-2.exits: 1}
