about: >
  Kafka Streams counts page views in RocksDB. Under at_least_once, a crash leaves counts that are too high. The fix
  runs it under exactly_once_v2.
topics:
  views: {partitions: 2, replicas: 3, config: {min.insync.replicas: 2}}
  view-counts: {partitions: 2, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  site: {topic: views, keys: [home, search, basket, help], count: 100, every: 300ms}
programs:
  counter:
    run: [java, -jar, target/views.jar]
    env: {PROCESSING_GUARANTEE: at_least_once}
    group: counter
    restart: always
checks:
  counts: {run: [./counts.sh]}
faults: all
fix:
  programs:
    counter: {env: {PROCESSING_GUARANTEE: exactly_once_v2}}
