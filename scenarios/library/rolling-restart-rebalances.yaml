name: rolling-restart-rebalances
x-chapter: Consuming
about: >
  "Restarting one instance at a time does not disturb the others."

  Each instance leaves the group and joins again, and each time every member gives up all its partitions.

  With a group.instance.id, an instance that is back within its session gets its old partitions with no rebalance.
  With a cooperative partition.assignment.strategy, the rebalances that remain stop only the partitions that move.
topics:
  orders: {partitions: 6, replicas: 3}
producers:
  shop: {topic: orders, count: 300, every: 200ms, keys: 30}
consumers:
  billing: {topics: [orders], instances: 3, config: {auto.offset.reset: earliest}}
steps:
  - {at: 15s, rolling_restart: billing}
expect: {processed: 300, rebalances: ">= 4", revoked: ">= 12"}
fix:
  consumers:
    billing:
      config: {group.instance.id: billing, partition.assignment.strategy: CooperativeStickyAssignor}
  expect: {processed: 300, rebalances: 1, revoked: 6}
