about: >
  A Python service on confluent-kafka, under random faults. Its commits can run ahead of its work, which `klamm fuzz`
  finds. The fix runs its twin.
topics:
  orders: {partitions: 2, replicas: 3, config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 200, every: 150ms, keys: 20}
programs:
  billing: {run: [python3, billing.py], group: billing, topics: [orders]}
faults: {kinds: [kill, stop, pause, isolate], targets: [billing, leader of orders-0], from: 5s, max: 3}
fix:
  programs:
    billing: {run: [python3, billing_fixed.py]}
