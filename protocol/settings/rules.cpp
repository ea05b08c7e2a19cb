#include "protocol/settings/rules.h"

#include "protocol/settings/definitions.h"
#include "protocol/settings/features.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

// A rule is on from one release, except in a stretch of later ones.
struct Lifetime {
  Rule rule;
  Release on;
  Release off = Definition::never;
  Release on_again = Definition::never;
};

constexpr Lifetime since(Rule rule, int major_number, int minor_number, int patch = 0) {
  return {rule, {major_number, minor_number, patch}};
}
constexpr Lifetime except(Rule rule, Release off, Release on_again) { return {rule, {0, 0, 0}, off, on_again}; }
constexpr Lifetime until(Rule rule, Release off) { return except(rule, off, Definition::never); }

constexpr Lifetime lifetimes[] = {
    until(Rule::zookeeper, {3, 3, 0}),
    since(Rule::truncate_by_leader_epoch, 0, 11),
    since(Rule::epoch_answer_names_epoch, 2, 0),
    since(Rule::epoch_answer_below_first_epoch, 2, 0, 1),
    since(Rule::follower_ahead_truncates, 2, 0, 1),
    since(Rule::isr_join_needs_epoch_start, 2, 0, 1),
    since(Rule::fetch_fenced_by_leader_epoch, 2, 1),
    since(Rule::follower_at_log_end_stays, 2, 1),
    since(Rule::end_offset_waits_for_epoch_start, 2, 2),
    since(Rule::controller_approves_isr, 2, 7),
    since(Rule::truncate_on_fetch, 2, 8),
    except(Rule::diverging_fetch_is_no_progress, {2, 8, 0}, {2, 8, 1}),
    since(Rule::isr_checks_broker_epoch, 3, 5),
    since(Rule::high_watermark_needs_min_isr, 3, 7),
    since(Rule::fetch_sessions, 1, 1),
    since(Rule::fetch_from_followers, 2, 4),
    since(Rule::read_replica_named_at_once, 3, 2),
    since(Rule::read_replica_is_in_sync, 3, 3, 2),
    since(Rule::follower_ends_waits, 3, 3, 2),
    since(Rule::first_batch_comes_whole, 0, 0),
    since(Rule::eligible_leader_replicas, 4, 1),
    since(Rule::periodic_unclean_election, 3, 9),
    since(Rule::isr_shrink_keeps_leader_epoch, 3, 6),
    since(Rule::session_outlives_shutdown, 4, 0),
    since(Rule::offsets_topic_needs_all_replicas, 0, 11),
    since(Rule::reassignment_waits_for_added_replicas, 4, 3),
    since(Rule::delete_records, 0, 11),
    since(Rule::retention_stops_at_high_watermark, 0, 11),
    since(Rule::disk_error_takes_directory_offline, 1, 0),
    since(Rule::moves_between_directories, 1, 1),
    since(Rule::cleaner_stops_at_high_watermark, 3, 1),
    since(Rule::tombstone_delete_horizon, 3, 1),
    since(Rule::unknown_producer_any_sequence, 2, 5),
    since(Rule::producer_state_outlives_records, 2, 4),
    until(Rule::empty_partition_needs_sequence_zero, {2, 5, 0}),
    since(Rule::separate_producer_id_expiry, 3, 4),
    since(Rule::stable_offset_at_batch_start, 4, 0),
    since(Rule::cleaner_keeps_batch_at_high_watermark, 4, 4),
    since(Rule::tiering_with_several_directories, 3, 8),
    since(Rule::remote_fetch_reads_all_partitions, 4, 2),
    since(Rule::initial_rebalance_delay, 0, 11),
    since(Rule::offsets_age_from_empty_group, 2, 1),
    since(Rule::join_needs_member_id, 2, 2),
    since(Rule::static_membership, 2, 3),
    since(Rule::unsubscribed_offsets_expire, 2, 4),
    since(Rule::new_member_join_times_out, 2, 1, 1),
    since(Rule::heartbeat_accepted_before_sync, 2, 6, 1),
    since(Rule::static_rejoin_is_stored, 2, 6, 1),
    since(Rule::sync_times_out, 2, 8, 1),
    since(Rule::rewritten_group_coordinator, 4, 0),
    since(Rule::consumer_group_protocol, 4, 0),
    since(Rule::share_groups, 4, 2),
    since(Rule::share_deliveries_are_throttled, 4, 2),
    since(Rule::share_window_caps_fetch, 4, 2),
    since(Rule::closed_share_session_counts_delivery, 4, 2),
    since(Rule::share_state_calls_are_retried, 4, 2),
    since(Rule::commit_checks_assignment_epoch, 4, 3),
    since(Rule::assignments_are_batched, 4, 3),
    since(Rule::describe_shows_revoking_partitions, 4, 3),
    since(Rule::classic_join_needs_migration, 4, 3),
    since(Rule::group_settings_follow_broker, 4, 3),
    since(Rule::emptied_group_is_assigned_at_once, 4, 4),
    since(Rule::assignor_change_rebalances, 4, 4),
    since(Rule::static_member_returns_to_full_group, 4, 4),
    since(Rule::bearer_tokens, 2, 0),
    since(Rule::topic_write_allows_idempotence, 2, 8),
    since(Rule::token_expiry_ends_session, 3, 3),
    since(Rule::scram_under_kraft, 3, 5),
    since(Rule::scram_nonce_is_exact, 4, 0),
    since(Rule::idempotence_and_transactions, 0, 11),
    since(Rule::generation_fences_transactional_commit, 2, 5),
    since(Rule::producer_fenced_error, 2, 7),
    since(Rule::transaction_verification, 3, 6),
    since(Rule::epoch_bump_per_transaction, 4, 0),
    since(Rule::one_in_flight_mutes_partition, 0, 0),
    since(Rule::split_oversized_batches, 0, 11),
    since(Rule::repeated_splits_halve, 4, 2),
    since(Rule::idempotence_allows_five_in_flight, 1, 0),
    since(Rule::disconnect_fails_oldest_first, 2, 0),
    since(Rule::delivery_timeout, 2, 1),
    since(Rule::sticky_partitioning, 2, 4),
    since(Rule::uniform_sticky_partitioning, 3, 3),
    since(Rule::producer_bumps_epoch, 2, 5),
    {Rule::idempotence_by_default, {3, 0, 1}, {3, 1, 0}, {3, 1, 1}},
    since(Rule::default_idempotence_limits_in_flight, 4, 0),
    since(Rule::transaction_calls_time_out, 2, 3),
    since(Rule::send_error_aborts_transaction, 3, 2),
    since(Rule::invalid_producer_id_mapping_is_fatal, 4, 0),
    since(Rule::partitioner_asked_once, 4, 0),
    since(Rule::offsets_sent_by_topic_id, 4, 4),
    since(Rule::consumer_api_timeout, 2, 0),
    since(Rule::consumer_detects_truncation, 2, 3),
    since(Rule::cooperative_rebalancing, 2, 4),
    since(Rule::paused_partition_keeps_data, 2, 4),
    since(Rule::records_during_rebalance, 2, 5),
    since(Rule::heartbeats_during_sync, 2, 6),
    since(Rule::heartbeat_repeats_lookup, 2, 6, 2),
    since(Rule::illegal_generation_keeps_member_id, 3, 2),
    since(Rule::close_ends_fetch_sessions, 3, 5),
    since(Rule::failed_fetch_returns_to_leader, 3, 3, 2),
    since(Rule::fetch_waits_for_unread_data, 4, 0),
    since(Rule::poll_returns_when_position_moves, 3, 2),
    since(Rule::async_commit_before_rejoin, 3, 2),
    except(Rule::no_records_after_revoking_commit, {3, 2, 1}, {3, 2, 3}),
    since(Rule::mirror_syncs_group_offsets, 2, 7),
    since(Rule::reconnect_backoff_grows, 0, 11),
    since(Rule::client_tracks_leader_epochs, 2, 2),
    since(Rule::prefer_connected_nodes, 2, 3),
    since(Rule::connection_setup_timeout, 2, 7),
    since(Rule::retry_backoff_grows, 3, 7),
    since(Rule::leader_hints, 3, 7),
};
static_assert(std::size(lifetimes) + 1 == static_cast<size_t>(Rule::count), "each rule but librdkafka needs a row");

constexpr Bug bugs[] = {
    {"KIP-74", Rule::first_batch_comes_whole, "a record above the fetch size blocks its reader"},
    {"KIP-101", Rule::truncate_by_leader_epoch, "a follower truncates to its high watermark"},
    {"KIP-207", Rule::end_offset_waits_for_epoch_start, "a new leader reports an end offset that goes back"},
    {"KIP-211", Rule::offsets_age_from_empty_group, "offsets expire in a live group"},
    {"KIP-279", Rule::epoch_answer_names_epoch, "a follower keeps an epoch that its leader never saw"},
    {"KIP-320", Rule::consumer_detects_truncation, "a consumer misses a truncation"},
    {"KIP-447", Rule::generation_fences_transactional_commit, "an evicted member commits offsets in a transaction"},
    {"KIP-890", Rule::transaction_verification, "a late write opens a transaction that nobody ends"},
    {"KIP-903", Rule::isr_checks_broker_epoch, "a late ISR change admits a broker with an empty disk"},
    {"KIP-966", Rule::eligible_leader_replicas, "the last ISR member leads again with data missing"},
    {"KAFKA-3197", Rule::one_in_flight_mutes_partition, "one request in flight holds for each connection only"},
    {"KAFKA-3410", Rule::follower_ahead_truncates, "a follower that is ahead of its leader exits"},
    {"KAFKA-6880", Rule::fetch_fenced_by_leader_epoch, "a follower that missed elections is served"},
    {"KAFKA-7128", Rule::isr_join_needs_epoch_start, "a follower joins the ISR at a stale high watermark"},
    {"KAFKA-13141", Rule::diverging_fetch_is_no_progress, "a diverging fetch counts as progress"},
    {"KAFKA-13194", Rule::cleaner_stops_at_high_watermark, "the cleaner compacts above the high watermark"},
    {"KAFKA-14196", Rule::no_records_after_revoking_commit, "poll returns records after the last commit"},
    {"KAFKA-15591", Rule::empty_partition_needs_sequence_zero, "a producer's second batch overtakes its first"},
    {"KAFKA-17754", Rule::epoch_bump_per_transaction, "a late EndTxn ends the next transaction"},
};

// Switching one rule that way takes another with it, which would otherwise hide the bug or leave the cure incomplete.
struct Consequence {
  Rule rule;
  bool on;
  Rule other;
  bool other_on;
};

constexpr Consequence consequences[] = {
    {Rule::truncate_by_leader_epoch, false, Rule::truncate_on_fetch, false},
    {Rule::epoch_answer_names_epoch, false, Rule::truncate_on_fetch, false},
    {Rule::fetch_fenced_by_leader_epoch, false, Rule::truncate_on_fetch, false},
    {Rule::empty_partition_needs_sequence_zero, false, Rule::unknown_producer_any_sequence, true},
    {Rule::no_records_after_revoking_commit, false, Rule::async_commit_before_rejoin, true},
    {Rule::eligible_leader_replicas, true, Rule::high_watermark_needs_min_isr, true},
    {Rule::isr_checks_broker_epoch, true, Rule::controller_approves_isr, true},
    {Rule::consumer_detects_truncation, true, Rule::client_tracks_leader_epochs, true},
};

// A follower can use these only if its leader knows the versions of the requests that carry them.
constexpr Rule between_brokers[] = {Rule::truncate_by_leader_epoch, Rule::fetch_fenced_by_leader_epoch,
                                    Rule::truncate_on_fetch};

}  // namespace

std::span<const Bug> known_bugs() { return bugs; }

const Bug* find_bug(std::string_view id) {
  for (const Bug& bug : bugs) {
    if (equal_ignoring_case(bug.id, id)) return &bug;
  }
  return nullptr;
}

Rules::Rules(Release release) : release_(release) {
  for (const Lifetime& lifetime : lifetimes) {
    set(lifetime.rule, lifetime.on <= release && (release < lifetime.off || lifetime.on_again <= release));
  }
}

void Rules::set_bug(const Bug& bug, bool present) {
  pin(bug.cured_by, !present);
  for (const Consequence& consequence : consequences) {
    if (consequence.rule == bug.cured_by && consequence.on != present) pin(consequence.other, consequence.other_on);
  }
}

void Rules::pin(Rule rule, bool on) {
  set(rule, on);
  pinned_.set(static_cast<size_t>(rule));
}

Rules Rules::moved_to(Release release) const {
  Rules moved{release};
  moved.pinned_ = pinned_;
  for (size_t index = 0; index < on_.size(); ++index) {
    const auto rule = static_cast<Rule>(index);
    if (is_pinned(rule) || rule == Rule::zookeeper || hangs_on_features(rule)) moved.set(rule, has(rule));
  }
  return moved;
}

Rules Rules::shared_with(Release leader) const {
  if (leader >= release_) return *this;
  const Rules theirs = moved_to(leader);
  Rules shared = *this;
  for (const Rule rule : between_brokers) shared.set(rule, has(rule) && theirs.has(rule));
  return shared;
}

}  // namespace klamm::protocol
