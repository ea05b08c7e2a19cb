// What differs between Kafka's releases, as named switches. Code asks for a rule in the one place where it applied.
//
// ON is always the later behaviour, so a historic bug is a rule switched OFF. The exceptions are `zookeeper` and
// `librdkafka`, which say what kind of process this is. A difference that is only a default lives in settings.h.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "protocol/settings/release.h"

namespace klamm::protocol {

enum class ApiKey : int16_t;

enum class Rule : uint8_t {
  // Kinds of process

  // Before 3.3. ZooKeeper's timeouts and rules: zookeeper.session.timeout.ms, controlled shutdown retries, the
  // imbalance
  // percentage, and only live brokers take new replicas.
  zookeeper,
  // The client behaves as librdkafka, and its Settings have Scope::librdkafka.
  librdkafka,

  // Replication

  // 0.11, bug KIP-101. A follower truncates to where its last epoch ends on the leader. OFF: to its high watermark.
  truncate_by_leader_epoch,
  // 2.0, bug KIP-279. The answer about an epoch names the leader's greatest epoch up to it. OFF: it is only an offset.
  epoch_answer_names_epoch,
  // 2.0.1, KAFKA-7415. A leader with no epoch at or below the one asked for answers with the start of its first.
  epoch_answer_below_first_epoch,
  // 2.0.1, bug KAFKA-3410. A follower out of range above its leader truncates. OFF: it exits, unless unclean election
  // is on.
  follower_ahead_truncates,
  // 2.0.1, bug KAFKA-7128. Joining the ISR also takes reaching the start of the current leader epoch.
  isr_join_needs_epoch_start,
  // 2.1, bug KAFKA-6880. A follower's requests name the current leader epoch, stale ones are fenced, and each change of
  // epoch makes it check for truncation.
  fetch_fenced_by_leader_epoch,
  // 2.1. A follower at the leader's log end stays in the ISR however long it is silent.
  follower_at_log_end_stays,
  // 2.2, bug KIP-207. A new leader answers OFFSET_NOT_AVAILABLE until its high watermark reaches its epoch's start.
  end_offset_waits_for_epoch_start,
  // 2.7, KIP-497. The leader asks the controller to change the ISR. OFF: it writes the ISR to ZooKeeper unchecked.
  controller_approves_isr,
  // 2.8, KIP-595. Fetch carries the last fetched epoch and its answer the divergence. OFF under the bugs KIP-101,
  // KIP-279 and KAFKA-6880.
  truncate_on_fetch,
  // All but 2.8.0, bug KAFKA-13141. A fetch answered with a divergence is not progress of the follower.
  diverging_fetch_is_no_progress,
  // 3.5, bug KIP-903. Fetch and AlterPartition carry broker epochs; a stale one is INELIGIBLE_REPLICA.
  isr_checks_broker_epoch,
  // 3.7, KAFKA-15583. The high watermark stands still below the minimum ISR, which is capped at the replica count.
  high_watermark_needs_min_isr,
  // 1.1, KIP-227. Consumers use incremental fetch sessions. Followers always do, as that changes no outcome.
  fetch_sessions,
  // 2.4, KIP-392. A follower answers consumers too, and a leader may send them to one.
  fetch_from_followers,
  // 3.2, KAFKA-13767. A leader that sends a consumer to a follower says so without waiting for data.
  read_replica_named_at_once,
  // 3.3.2, KAFKA-14372. A leader sends consumers only to followers that are in the ISR.
  read_replica_is_in_sync,
  // 3.3.2, KAFKA-14334. A consumer's fetch that waits on a follower is answered as soon as the high watermark moves.
  follower_ends_waits,
  // Every release, switch KIP-74. The first batch of the first partition with data comes whole, whatever the limits.
  first_batch_comes_whole,

  // Controller

  // 4.1, bug KIP-966. Eligible leader replicas; the ISR may empty. OFF: its last member stays and leads on return.
  // Follows eligible.leader.replicas.version where that is stated.
  eligible_leader_replicas,
  // 3.9. Under KRaft a periodic task elects where unclean election has since been allowed.
  periodic_unclean_election,
  // 3.6, KAFKA-15021. Under KRaft an ISR can shrink within a leader epoch. OFF: each shrink starts a new one.
  isr_shrink_keeps_leader_epoch,
  // 4.0. A broker that has shut down cleanly cannot register again until its session is over. OFF: it can at once.
  session_outlives_shutdown,
  // 0.11, KIP-115. The offsets topic waits for its full replication factor. OFF: it takes the brokers that are up.
  offsets_topic_needs_all_replicas,
  // 4.3. A reassignment that does not lower the replica count ends once the added replicas are in sync. OFF: once all
  // that stay are.
  reassignment_waits_for_added_replicas,

  // Log

  // 0.11, KIP-107. DeleteRecords exists.
  delete_records,
  // 0.11. Retention deletes no segment that reaches past the high watermark.
  retention_stops_at_high_watermark,
  // 1.0, KIP-112. A disk error takes one directory offline, and only the last halts the broker. OFF: any halts it.
  disk_error_takes_directory_offline,
  // 1.1, KIP-113. Replicas can move between log directories.
  moves_between_directories,
  // 3.1, bug KAFKA-13194. The cleaner stops at the last stable offset. OFF: it may pass the high watermark.
  cleaner_stops_at_high_watermark,
  // 3.1, KIP-534. A tombstone goes delete.retention.ms after its first cleaning. OFF: by segment file times.
  tombstone_delete_horizon,
  // 2.5, KIP-360. A leader with no state for a producer accepts any sequence. OFF: UNKNOWN_PRODUCER_ID unless it is 0.
  unknown_producer_any_sequence,
  // 2.4, KAFKA-7190. A producer is remembered after its last record has been deleted. OFF: it is forgotten with it.
  producer_state_outlives_records,
  // Before 2.5, bug KAFKA-15591, still open in 4.4. A partition that never held a record accepts only sequence 0.
  empty_partition_needs_sequence_zero,
  // 3.4, KIP-854. Idle producers expire by producer.id.expiration.ms. OFF: by transactional.id.expiration.ms.
  separate_producer_id_expiry,
  // 4.0. With the log start inside an open transaction, the last stable offset is the first of the batch there, even if
  // that lies below the log start. OFF: it is the log start.
  stable_offset_at_batch_start,
  // 4.4. The cleaner keeps an emptied batch that ends at the high watermark. OFF: one that ends the cleaned range.
  cleaner_keeps_batch_at_high_watermark,
  // 3.8. A broker with tiered storage may have several log directories.
  tiering_with_several_directories,
  // 4.2. A fetch reads all its partitions that are in the object store. OFF: only the first.
  remote_fetch_reads_all_partitions,

  // Groups

  // 0.11, KIP-134. An empty group waits group.initial.rebalance.delay.ms for more members.
  initial_rebalance_delay,
  // 2.1, bug KIP-211. Offsets age from when the group emptied. OFF: from their commit, even in a live group.
  offsets_age_from_empty_group,
  // 2.2, KIP-394. A first join is answered MEMBER_ID_REQUIRED.
  join_needs_member_id,
  // 2.3, KIP-345. Static members.
  static_membership,
  // 2.4, KIP-496. Offsets of topics that a live group no longer subscribes to age from their commit.
  unsubscribed_offsets_expire,
  // 2.1.1, KAFKA-7610. A new member that has waited five minutes for a rebalance is dropped.
  new_member_join_times_out,
  // 2.6.1, KAFKA-10134. A heartbeat between join and sync is accepted. OFF: REBALANCE_IN_PROGRESS.
  heartbeat_accepted_before_sync,
  // 2.6.1, KAFKA-10284. A static member's rejoin is written to the offsets topic.
  static_rejoin_is_stored,
  // 2.8.1, KAFKA-12890. A member that never syncs is dropped.
  sync_times_out,
  // 4.0. The initial delay is extended in every generation, and a write that times out is COORDINATOR_NOT_AVAILABLE.
  rewritten_group_coordinator,
  // 4.0, KIP-848. Groups can speak the consumer protocol. Follows group.version where that is stated.
  consumer_group_protocol,
  // 4.2, KIP-932. Share groups exist. Follows share.version where that is stated, which 4.1 allows.
  share_groups,
  // 4.2. A share group's records that have used half their deliveries go out in ever smaller lots, and the last time
  // alone.
  share_deliveries_are_throttled,
  // 4.2. A share fetch takes no more new records than the window has room for. OFF: any room lets it take all it asks.
  share_window_caps_fetch,
  // 4.2. Records that a closing share session gives back have had a delivery. OFF: that one is not counted.
  closed_share_session_counts_delivery,
  // 4.2. A broker that cannot reach the share coordinator tries again. OFF: the read or write fails at once.
  share_state_calls_are_retried,
  // 4.3, KIP-1251. Under the consumer protocol, a commit with an older member epoch is accepted for partitions that the
  // member has held since then.
  commit_checks_assignment_epoch,
  // 4.3, KIP-1263. Under the consumer protocol, targets are computed at most once in
  // group.consumer.assignment.interval.ms, and a group starts in epoch 1.
  assignments_are_batched,
  // 4.3. ConsumerGroupDescribe counts the partitions that a member has yet to give up as its own.
  describe_shows_revoking_partitions,
  // 4.3. With group.consumer.migration.policy=disabled, a classic member cannot join a group under the consumer
  // protocol.
  classic_join_needs_migration,
  // 4.3. What a group's settings leave out is checked and described as the broker's, not as a default.
  group_settings_follow_broker,
  // 4.4. The first to join a group that has emptied does not wait for the assignment interval.
  emptied_group_is_assigned_at_once,
  // 4.4. Under the consumer protocol, a heartbeat that changes the chosen assignor raises the epoch of the group.
  assignor_change_rebalances,
  // 4.4. group.consumer.max.size does not keep out a static member that comes back.
  static_member_returns_to_full_group,

  // Logins

  // 2.0, KIP-255. SASL has the mechanism OAUTHBEARER.
  bearer_tokens,
  // 2.8, KIP-679. Whoever may write to a topic may be idempotent. OFF: that takes IdempotentWrite on the cluster.
  topic_write_allows_idempotence,
  // 3.3, KAFKA-13848. A SASL session ends with its token. OFF: only if connections.max.reauth.ms is set.
  token_expiry_ends_session,
  // 3.5, KIP-900. SCRAM works under KRaft. OFF: only under ZooKeeper.
  scram_under_kraft,
  // 4.0. SCRAM's last message must repeat the nonce exactly, so librdkafka before 2.6.1 cannot log in.
  scram_nonce_is_exact,

  // Transactions

  // 0.11, KIP-98. Idempotence and transactions exist.
  idempotence_and_transactions,
  // 2.5, bug KIP-447. The group's generation fences TxnOffsetCommit, and OffsetFetch waits for pending offsets.
  generation_fences_transactional_commit,
  // 2.7, KIP-588. A fenced producer is told PRODUCER_FENCED. OFF: INVALID_PRODUCER_EPOCH.
  producer_fenced_error,
  // 3.6, bug KIP-890. The leader verifies a transaction's first write with the coordinator.
  transaction_verification,
  // 4.0, bug KAFKA-17754. Transaction version 2: each commit or abort bumps the epoch. Client and broker both need it.
  epoch_bump_per_transaction,

  // Producer

  // Every release, bug KAFKA-3197. With one request in flight, a partition with a batch out sends to no broker.
  one_in_flight_mutes_partition,
  // 0.11, KIP-126. A batch refused as too large is split and resent. OFF: it fails.
  split_oversized_batches,
  // 4.2, KAFKA-8350. Splitting a batch again halves it. OFF: splits always aim at batch.size.
  repeated_splits_halve,
  // 1.0, KAFKA-5494. Idempotence allows five requests in flight. OFF: one.
  idempotence_allows_five_in_flight,
  // 2.0. After a disconnect, requests in flight fail oldest first, so requeueing reverses them. OFF: newest first.
  disconnect_fails_oldest_first,
  // 2.1, KIP-91. A batch fails delivery.timeout.ms after its creation. OFF: request.timeout.ms expires queued batches.
  delivery_timeout,
  // 2.4, KIP-480. Keyless records stay on a partition for a batch. OFF: round robin.
  sticky_partitioning,
  // 3.3, KIP-794. Keyless records stay for batch.size bytes and avoid long queues. Takes over from sticky_partitioning.
  uniform_sticky_partitioning,
  // 2.5, KIP-360. A producer recovers from lost state or an expired batch by bumping its epoch. OFF: it fails the batch
  // and takes a new id, or ends if transactional.
  producer_bumps_epoch,
  // 3.0.1 and 3.1.1, KIP-679 and KAFKA-13598. Idempotence is on unless a setting conflicts with it, which turns it off.
  idempotence_by_default,
  // 4.0. More than five requests in flight is refused even when idempotence is only the default.
  default_idempotence_limits_in_flight,
  // 2.3. max.block.ms bounds the transaction calls, and close aborts an open transaction.
  transaction_calls_time_out,
  // 3.2, KAFKA-9279. A send that fails before it is queued leaves its transaction abortable only.
  send_error_aborts_transaction,
  // 4.0. INVALID_PRODUCER_ID_MAPPING ends a transactional producer.
  invalid_producer_id_mapping_is_fatal,
  // 4.0, KAFKA-9965. A partitioner is asked once for a record. OFF, from 2.4: again if the record starts a batch.
  partitioner_asked_once,
  // 4.4, KIP-1319. Sending offsets to a transaction waits for the metadata of their topics, and names those by id.
  // GROUP_ID_NOT_FOUND and STALE_MEMBER_EPOCH leave the transaction abortable.
  offsets_sent_by_topic_id,

  // Consumer

  // 2.0, KIP-266. Blocking calls end at default.api.timeout.ms, and JoinGroup has a timeout of its own.
  consumer_api_timeout,
  // 2.3, bug KIP-320. Positions and commits carry the leader epoch, and a consumer detects truncation.
  consumer_detects_truncation,
  // 2.4, KIP-429. Cooperative rebalancing can be chosen.
  cooperative_rebalancing,
  // 2.4, KAFKA-7548. Fetched data of a paused partition is kept.
  paused_partition_keeps_data,
  // 2.5, KAFKA-8421. poll returns records while a rebalance runs.
  records_during_rebalance,
  // 2.6, KAFKA-10134. Heartbeats start with the JoinGroup answer, so they go on during the sync.
  heartbeats_during_sync,
  // 2.6.2, KAFKA-10793. The heartbeat thread looks for the coordinator anew while a lookup is still unanswered.
  heartbeat_repeats_lookup,
  // 3.2, KAFKA-13419. After ILLEGAL_GENERATION a member rejoins under its old id.
  illegal_generation_keeps_member_id,
  // 3.5, KAFKA-7109. Closing ends the fetch sessions, and so waits for the fetches that are out.
  close_ends_fetch_sessions,
  // 3.3.2, KAFKA-14379. A consumer goes back to the leader when a fetch from its follower fails.
  failed_fetch_returns_to_leader,
  // 4.0, KAFKA-17182. No fetch goes to a broker while data from it is unread, so that its session stays whole.
  fetch_waits_for_unread_data,
  // 3.2, KAFKA-12980. poll returns, empty, when only markers or aborted records moved the position.
  poll_returns_when_position_moves,
  // 3.2, KAFKA-13310. The auto-commit before a rejoin is asynchronous, so poll can return while it is out.
  async_commit_before_rejoin,
  // All but 3.2.1 and 3.2.2, bug KAFKA-14196. Partitions about to be revoked are not returned after their last commit.
  no_records_after_revoking_commit,
  // 2.7, KIP-545. MirrorMaker 2 can commit groups' translated offsets in the target cluster.
  mirror_syncs_group_offsets,

  // Every client

  // 0.11, KIP-144. The reconnect backoff doubles, with jitter. OFF: it is constant.
  reconnect_backoff_grows,
  // 2.2, KIP-320. Metadata with an older leader epoch than the client has seen is ignored.
  client_tracks_leader_epochs,
  // 2.3. The least loaded node is a connected one if there is any.
  prefer_connected_nodes,
  // 2.7, KIP-601. Connecting ends at socket.connection.setup.timeout.ms, and attempts rotate over the nodes.
  connection_setup_timeout,
  // 3.7, KIP-580. The retry backoff doubles, with jitter. OFF: it is constant.
  retry_backoff_grows,
  // 3.7, KIP-951. An answer from a former leader names the new one, and the client retries there at once.
  leader_hints,

  count,
};

// One historic faulty rule, as `bugs: {ID: true}` names it.
struct Bug {
  std::string_view id;  // "KIP-101"
  Rule cured_by;
  std::string_view summary;
};

[[nodiscard]] std::span<const Bug> known_bugs();
// Letter case does not matter. Null if there is none.
[[nodiscard]] const Bug* find_bug(std::string_view id);

// One process's rules. Cheap to copy.
class Rules {
 public:
  explicit Rules(Release release = default_release);

  [[nodiscard]] bool has(Rule rule) const { return on_[static_cast<size_t>(rule)]; }
  void set(Rule rule, bool on) { on_[static_cast<size_t>(rule)] = on; }
  // Restores or cures a bug, along with the rules that the change cannot do without.
  void set_bug(const Bug& bug, bool present);
  // Whether `set_bug` has decided it, so that no release or feature level does.
  [[nodiscard]] bool is_pinned(Rule rule) const { return pinned_[static_cast<size_t>(rule)]; }
  // Those of the same node with another release installed. Its mode, its bugs and what hangs on features stay.
  [[nodiscard]] Rules moved_to(Release release) const;
  // Those by which a follower talks to a leader on that release, as under an inter.broker.protocol.version.
  [[nodiscard]] Rules shared_with(Release leader) const;

  // The newest version that this process speaks: its release's, raised where a rule that is ON needs more. Never below
  // Produce 3 and Fetch 4, the first with record batches.
  [[nodiscard]] int16_t max_version(ApiKey api) const;
  // The oldest Metadata version whose leader epochs a client believes. Brokers before version 9 could hand out stale
  // ones, so clients that know that version disregard them (KAFKA-9212).
  [[nodiscard]] int16_t first_metadata_version_with_epochs() const;

  // For reports and for choosing defaults; not for comparing.
  [[nodiscard]] Release release() const { return release_; }

  friend bool operator==(const Rules&, const Rules&) = default;

 private:
  void pin(Rule rule, bool on);

  std::bitset<static_cast<size_t>(Rule::count)> on_;
  std::bitset<static_cast<size_t>(Rule::count)> pinned_;
  Release release_;
};

}  // namespace klamm::protocol
