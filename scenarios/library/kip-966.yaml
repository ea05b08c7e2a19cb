name: kip-966
x-chapter: Kafka's own bugs
about: >
  "With acks=all and a minimum ISR of 2, one lost disk loses nothing."

  The ISR is down to its leader, which then loses its disk. Without eligible leader replicas it leads again on its
  return, and the followers drop their complete copies to match it.

  With KIP-966, the default from Kafka 4.1, the controller remembers who left the ISR after writes had stopped, and
  elects one of those.
bugs: {KIP-966: true}
topics:
  orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, count: 50, every: 10ms}
steps:
  - {at: 2s, stop: broker-2}
  - {stop: broker-3}
  - {after: 1s, power_off: broker-1}
  - {wipe: broker-1}
  - {at: 30s, start: [broker-2, broker-3]}
  - {at: 40s, start: broker-1}
expect: {acked: 50, lost: 50, violations: "> 0"}
fix:
  bugs: {KIP-966: false}
  expect: {acked: 50, lost: 0}
