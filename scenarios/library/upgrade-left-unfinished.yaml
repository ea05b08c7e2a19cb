name: upgrade-left-unfinished
x-chapter: Storing and operating
about: >
  "We have upgraded to Kafka 4, so we have its protections."

  An upgrade replaces the programs, and leaves the cluster's feature levels as they were, so that it can be rolled back.
  Eligible leader replicas stay off. The last member of the ISR loses its disk and leads again, and the followers drop
  their complete copies to match it, as they did under 3.9.

  The upgrade ends with kafka-features. The controller then elects a replica that has everything.
kafka: "3.9"
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 50, every: 10ms, start: manual}
steps:
  - {upgrade: {host: all, to: "4.2"}}
  - {start: shop}
  - {after: 5s, stop: [broker-2, broker-3]}
  - {after: 1s, wipe: broker-1}
  - {after: 15s, start: [broker-2, broker-3]}
  - {after: 15s, start: broker-1}
expect: {acked: 50, lost: 50}
fix:
  steps:
    - {upgrade: {host: all, to: "4.2"}}
    - {set_features: {metadata.version: "4.2", eligible.leader.replicas.version: 1}}
    - {start: shop}
    - {after: 5s, stop: [broker-2, broker-3]}
    - {after: 1s, wipe: broker-1}
    - {after: 15s, start: [broker-2, broker-3]}
    - {after: 15s, start: broker-1}
  expect: {acked: 50, lost: 0}
