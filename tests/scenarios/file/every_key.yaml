# Uses each key and verb of the format once. It is read and written back, never run.
format: 1
name: "every key: \"quoted\", 日本語"
about: |
  Two lines
  of text.
kafka: 3.2.1
bugs: {KAFKA-14196: false, KIP-101: true}
seed: 18446744073709551615
start_up: {seed: 65, at_least: 1s, at_most: 4s}
network: {latency: 1ms, jitter: 250us}
clusters:
  a:
    brokers: 4
    controllers: 3
    mode: kraft
    disk: {size: 1GiB, latency: 2ms}
    racks: [east, west]
    advertise: names
    config: {log.dirs: [/one, /two], offsets.retention.minutes: 7d}
    controller_config: {broker.session.timeout.ms: 20s}
    features: {transaction.version: 0}
  b:
    controllers: combined
    config: {ssl.client.auth: requested}
    security:
      protocol: SASL_SSL
      certificates: [shop, billing]
      acls:
        - {user: shop, allow: [write, describe], topic: "orders*"}
        - {user: "*", deny: all, cluster: true}
        - {user: billing, allow: read, group: "*"}
        - {user: shop, allow: write, transactional_id: shop}
      users:
        shop: "a, b"
        billing: {hash: AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA, stand_in: stand-in-1}
  c: {mode: kraft, controller_config: {}}
registry: {compatibility: full}
topics:
  a/orders: {partitions: 2, replicas: 3, config: {cleanup.policy: [compact, delete], min.cleanable.dirty.ratio: 0.01}}
  a/orders.v2: {assignment: [[1, 2], [broker-2, broker-3]]}
  a/out:
producers:
  shop:
    topic: a/orders
    count: 50
    every: 1.5ms
    size: 1KiB
    keys: [one, "null", "", "a, b"]
    timestamp: 5
    headers: {trace: "x: y"}
    start: manual
    send: sync
    wait: 10s
    max_pending: 3
    prefetch_metadata: true
    rack: east
    on_error: {do: resend, attempts: 3, backoff: 1s, then: stop}
    close: exit
    transaction: {size: 5, abort_every: 2, hold: 1s}
    partitioner: {pin: {one: 1}}
    client: java 2.8
  listed:
    topic: a/orders.v2
    records: [{key: k, value: v, partition: 1, timestamp: 7, headers: {h: v}}, {key: k, value: null}, {size: 9}, {value: ""}]
    partitioner: {spread: [k]}
    client: librdkafka
    config: {linger.ms: 0.5}
  typed: {topic: a/orders, keys: 7, partitioner: round-robin, schema: {type: record, name: Order, fields: [{name: id, type: long}]}}
  feed: {topic: a/orders, value: '{"id": "{id}", "amount": 10}'}
consumers:
  billing:
    topics: [a/orders, a/orders.v2]
    instances: 2
    start: 1s
    poll: 100ms
    process: {batch: 5ms, record: 1ms}
    rate: 100
    commit: external
    deduplicate: true
    rack: [west, east]
    fail: {records: [shop-23], times: always, in: deserialize}
    slow: {records: [shop-1], process: 1m}
    on_error: {do: retry, attempts: 2, then: dead-letter, topic: a/parked, whole_batch: true}
    output: {topic: a/out, drop_every: 3, config: {transactional.id: pipe}}
  pool: {assign: [a/orders-1], share: false, process: 2ms, fail: {every: 10, times: 2}, on_error: skip, workers: {count: 4, queue: 8, commit: finished}}
mirrors:
  copy:
    from: a
    to: b
    topics: [orders]
    transactional: true
    rack: west
    output: {config: {linger.ms: 5}}
    sync_offsets:
      offset.lag.max: 10
      offset.flush.interval.ms: 500
      emit.checkpoints.interval.seconds: 5
      sync.group.offsets.interval.seconds: 2m
      refresh.groups.interval.seconds: 30
databases:
  db: {kind: postgres, init: [schema.sql, seed.sql], folder: sql, config: {synchronous_commit: off}, names: [db.internal]}
  cache: {kind: redis, init: keys.redis, config: {save: ""}}
programs:
  feeder: {run: [kcat, -P], cluster: a, input: {count: 5, every: 1s, size: 20}, start: manual, restart: on-failure}
  api:
    run: [java, -jar, api.jar]
    env: {SERVERS: $KAFKA_BOOTSTRAP_SERVERS, EMPTY: ""}
    folder: /srv/api
    cluster: a
    group: api
    topics: [orders]
    output: out
    watchdog: 20s
    restart: always
    instances: 2
    names: [api.example.com]
    user: root
    rack: [east, west]
    stop_signal: SIGINT
callers:
  web:
    post: http://api.example.com:8080/orders
    body: '{"id": "{id}"}'
    headers: {Idempotency-Key: "{id}"}
    topic: a/orders
    count: 20
    every: 50ms
    timeout: 5s
    rack: east
    start: 1s
  editor: {put: "http://api-1/orders/{id}"}
  reader: {get: "http://api?order={id}"}
checks:
  balance: {run: [python3, balance.py], env: {A: b}, folder: checks, in: api-2, cluster: b, user: auditor, timeout: 1m, watchdog: 30s}
steps:
  - {at: 1s, isolate: leader of a/orders-0, for: 30s, optional: true, max_down: 1}
  - {after: 1s, reject: [a/broker-1, followers of a/orders-1]}
  - {when: shop.acked >= 10, partition: [a/controller, [a/brokers, clients]]}
  - {when: isr of a/orders-0 == 1, block: {from: billing-2, to: coordinator of billing}}
  - {when: log end of a/orders-0 on a/broker-2 > 0, slow: {host: shop, latency: 5ms, jitter: 1ms, loss: 5%, bandwidth: 1MB/s}}
  - {when: billing stable, heal: all}
  - {when: leader of a/orders-0 != none, intercept: {api: Produce, from: shop, to: brokers, nth: 2, times: always, do: {delay: 5s}}}
  - {when: high watermark of a/orders-0 == 3..5, intercept: {api: Fetch, do: {delay-response: 1s}}}
  - {when: leader of a/orders-0 == broker-2, intercept: {api: EndTxn, times: 3, do: {error: NOT_COORDINATOR}}}
  - {intercept: {api: OffsetCommit, do: drop-response}, for: 1s}
  - {stop: billing}
  - {kill: follower of a/orders-0}
  - {power_off: controllers}
  - {start: shop}
  - {pause: copy}
  - {resume: registry}
  - {rolling_restart: b/brokers}
  - {readdress: rack east}
  - {drop_idle: {host: shop, after: 4m}, for: 1h}
  - {upgrade: {host: [a/controllers, a/broker-1], to: "4.0"}, optional: true}
  - {wipe: a/broker-1}
  - {corrupt: {host: a/broker-1, partition: a/orders-0}}
  - {fill_disk: {host: a/broker-1, dir: /two}}
  - {fail_disk: a/controller-3}
  - {slow_disk: {host: a/broker-2, latency: 1s}}
  - {skew_clock: {host: shop, by: -5m}}
  - {skip: 8d}
  - {add_partitions: {topic: a/orders, to: 3}}
  - {create_topic: {topic: b/late, partitions: 2, config: {retention.ms: 1h}}}
  - {delete_topic: b/late}
  - {delete_records: {partition: a/orders-2, before: 5}}
  - {alter_config: {topic: a/orders, config: {min.insync.replicas: 2}, unset: [cleanup.policy]}}
  - {alter_config: {cluster: b, config: {log.retention.ms: 1d}}}
  - {add_broker: a/broker-5}
  - {reassign: {topic: a/orders.v2, to: [[5, 1], [2, 5]]}}
  - {reassign: {partition: a/orders-0, broker: 1, dir: /two}}
  - {elect_preferred: a/all}
  - {reset_offsets: {group: billing, topic: a/orders, partition: 1, to: 4}}
  - {reset_offsets: {group: pool, to: latest}}
  - {list_offsets: a/orders-0}
  - {set_features: {cluster: a, metadata.version: "4.0", transaction.version: 2}, optional: true}
  - {power_off: [db, web, api-1], for: 1s}
meanwhile:
  - {when: next election of a/orders-0, not_before: 1s, within: 5s, kill: that host}
  - {when: next ack, heal: all}
faults: {kinds: [kill, isolate], targets: [a/brokers, shop], from: 10s, max: 3, max_down: 2}
until: 9d
settle: 1m
expect:
  lost: any
  duplicated: "<= 10"
  dropped: 195..205
  a/orders.v2.lost: "> 0"
  billing.skipped: "!= 1"
  shop.errors.NOT_ENOUGH_REPLICAS: ">= 2"
  max_ack_time: "< 5s"
  a/orders-0.bytes: "> 1KiB"
  isr-holds-committed: 0
