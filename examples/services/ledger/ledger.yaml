about: >
  Two instances of a Go consumer credit payments to accounts in PostgreSQL, and commit their offsets to Kafka. What is
  read again after a crash is credited again. The fix runs the twin, which keeps its offsets in the database.
topics:
  payments: {partitions: 4, replicas: 3, config: {min.insync.replicas: 2}}
databases:
  db: {kind: postgres, init: schema.sql}
producers:
  bank: {topic: payments, value: '{"id": "{id}", "amount": 10}', keys: 12, count: 200, every: 150ms}
programs:
  ledger:
    run: [./ledger]
    env: {DATABASE_URL: "postgres://app@db/app"}
    group: ledger
    instances: 2
    restart: always
checks:
  balance: {run: [./balance.sh]}
faults: all
fix:
  programs:
    ledger: {run: [./ledger, -offsets-in-database]}
