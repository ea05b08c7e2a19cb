name: kip-320
x-chapter: Kafka's own bugs
about: >
  "A consumer reads every record that ends up in the log."

  Before Kafka 2.3 a consumer's position was a bare offset. Here an unclean election replaces ten records that it has
  read. The new log has grown past its position by the time it looks again, so it never sees the ten that took their
  place.

  With KIP-320 it asks the new leader where its last epoch ended, and goes back there. The ten that were replaced stay
  lost.
bugs: {KIP-320: true}
topics:
  orders:
    assignment: [[1, 2]]
    config: {unclean.leader.election.enable: true}
producers:
  early: {topic: orders, count: 5}
  doomed: {topic: orders, count: 10, start: 12s}
  late: {topic: orders, count: 20, start: manual}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest, session.timeout.ms: 5m}}
steps:
  - {at: 10s, stop: broker-2}
  - {at: 20s, pause: billing}
  - {stop: broker-1}
  - {start: broker-2}
  - {after: 15s, start: late}
  - {when: late.acked == 20, resume: billing}
expect: {lost: 10, skipped: 10, violations: 1}
fix:
  bugs: {KIP-320: false}
  expect: {lost: 10, skipped: 0}
