name: resend-duplicates
x-chapter: Producing
about: >
  "With idempotence on, sending a record again is harmless."

  Idempotence covers the client's own retries and nothing else. This application waits two seconds for each send and
  then sends the record again, while the first copy is merely slow. To the client that is a new record with a new
  sequence number.

  Leave retries to the client, by waiting longer than its delivery.timeout.ms, or deduplicate in the consumer.
cluster: {brokers: 3}
topics:
  payments: {partitions: 1, replicas: 3}
producers:
  checkout: {topic: payments, count: 50, send: sync, wait: 2s, on_error: resend, config: {enable.idempotence: true}}
steps:
  - {intercept: {api: Produce, from: checkout, nth: 20, do: {delay-response: 5s}}}
expect: {acked: 50, duplicated: 2}
fix:
  # Longer than delivery.timeout.ms, so the application hears only the client's last word.
  producers: {checkout: {wait: 3m}}
  expect: {acked: 50, duplicated: 0}
