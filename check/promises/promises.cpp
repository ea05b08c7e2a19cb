// The table of promises. docs/fidelity/checker.md has the same in words.
#include "check/promises/promises.h"

#include "check/history/rules_in_force.h"
#include "check/promises/waivers.h"

namespace klamm::check {
namespace {

using enum Mechanism;
using namespace waivers;

struct Promise {
  std::string_view name;
  bool (*covers)(const HarmContext&);  // whether the harm breaks it, under these settings
  std::array<WaiverTest, 6> waivers;
};

template <Metric Invariant>
bool is_of(const HarmContext& context) {
  return context.harm.kind == Invariant;
}

bool has_wrong_marker(const HarmContext& context) {
  return context.is_by({late_end, late_write, marker_missing, hanging_transaction}) &&
         context.harm.kind != Metric::unprocessed && context.harm.kind != Metric::input_has_output;
}

bool loses_write_acked_by_all(const HarmContext& context) {
  // A call's loss is of a record that no broker acked.
  return context.harm.kind == Metric::lost && context.harm.evidence.call == none &&
         context.producer().settings.acks == -1 && !context.is_by({above_high_watermark});
}

bool shows_aborted_record(const HarmContext& context) { return context.is_by({abort_ignored}); }

bool repeats_idempotent_write(const HarmContext& context) {
  return context.harm.kind == Metric::duplicated && context.is_by({idempotence, epoch_bump});
}

bool reorders_guarded_write(const HarmContext& context) {
  return context.harm.kind == Metric::reordered && context.is_by({overtaken, epoch_bump});
}

// Its offsets must go with its output, and whoever had the input before must be fenced.
bool repeats_transactional_output(const HarmContext& context) {
  if (!context.is_by({exactly_once})) return false;
  const Facts& facts = context.facts;
  const GroupFacts& group = context.group();
  const auto commits_in_transactions = [&](const GroupFacts& each) {
    return facts.plain_text_of(each.name) == facts.plain_text_of(group.name) && !each.transactional_commits.empty();
  };
  return std::ranges::any_of(facts.groups, commits_in_transactions) &&
         facts.hosts[context.producer().host].commit != events::CommitMode::external &&
         (context.first_producer().settings.transactional_id == context.producer().settings.transactional_id ||
          group.fences_transactions ||
          context.bug(protocol::Rule::generation_fences_transactional_commit, context.producer().host)
              .rule.has_value());
}

bool passes_over_record(const HarmContext& context) {
  return context.harm.kind == Metric::skipped && context.is_by({gap, missed_truncation, came_back, late_fetch});
}

bool withholds_queued_record(const HarmContext& context) { return context.is_by({never_delivered}); }

bool expires_offsets_in_use(const HarmContext& context) {
  return context.is_by({offsets_expired_in_live_group}) && context.harm.kind != Metric::repeated;
}

bool parts_in_sync_replicas(const HarmContext& context) {
  return context.harm.kind == Metric::diverged && !context.is_by({stale_replica});
}

bool repeats_committed_work(const HarmContext& context) {
  const bool is_after_trouble = context.harm.evidence.disruption != nullptr && !context.is_by({uncommitted_at_close});
  return context.harm.kind == Metric::clean_handover ||
         (context.harm.kind == Metric::reprocessed &&
          (is_after_trouble || context.is_by({position_unchecked, revoked_uncommitted})));
}

bool lags_long_after_healing(const HarmContext& context) {
  if (context.harm.kind != Metric::replicas_catch_up) return false;
  const Facts& facts = context.facts;
  const auto is_recent = [&](const Fault& fault) {
    const bool of_cluster = facts.hosts[fault.host].client == sim::Name::none && fault.kind != FaultKind::finished;
    return of_cluster && fault.until != never && context.location.at - fault.until < time_to_recover;
  };
  const IsrChange& last_change = facts.partitions[context.location.partition].isr_changes.back();
  return std::ranges::none_of(facts.faults, is_recent) && context.location.at - last_change.at >= time_to_recover;
}

// The first row that covers a harm decides. `metadata_lost` is a waiver of every one.
// clang-format off
constexpr Promise promises[] = {
  {"transaction-is-atomic",        has_wrong_marker,             {late_request, unverified_write, marker_cut, transaction_state_cut, damaged_file}},
  {"acked-record-is-kept",         loses_write_acked_by_all,     {cut_by_leader, first_sequence_unchecked, sequence_came_back, damaged_file, faulty_replication}},
  {"aborted-record-is-hidden",     shows_aborted_record,         {marker_cut, marker_cleaned, damaged_file}},
  {"idempotent-write-is-once",     repeats_idempotent_write,     {sequences_reset, producer_forgotten, damaged_file, faulty_replication}},
  {"writes-keep-their-order",      reorders_guarded_write,       {sequences_reset, producer_forgotten, second_connection, damaged_file, faulty_replication}},
  {"pipeline-writes-once",         repeats_transactional_output, {offsets_moved, unfenced_member, early_commit, marker_cut, offsets_cut, transaction_state_cut}},
  {"consumer-misses-nothing",      passes_over_record,           {truncation_unseen, damaged_file, faulty_replication}},
  {"queue-misses-nothing",         withholds_queued_record,      {share_state_cut, queue_cut}},
  {"live-group-keeps-offsets",     expires_offsets_in_use,       {offsets_age_from_commit}},
  {"replicas-agree",               parts_in_sync_replicas,       {damaged_file, removed_and_cut, faulty_replication}},
  {"clean-handover",               repeats_committed_work,       {member_disrupted, records_after_commit, offsets_cut}},
  {"replicas-catch-up",            lags_long_after_healing,      {damaged_file, removed_and_cut, cleaned_and_cut, faulty_replication}},
  {"one-leader-per-epoch",         is_of<Metric::one_leader_per_epoch>,        {}},
  {"isr-holds-committed",          is_of<Metric::isr_holds_committed>,         {damaged_file, faulty_replication}},
  {"leader-holds-committed",       is_of<Metric::leader_holds_committed>,      {cut_by_leader, damaged_file, faulty_replication}},
  {"end-offset-monotonic",         is_of<Metric::end_offset_monotonic>,        {stale_high_watermark, damaged_file, faulty_replication}},
  {"compaction-keeps-latest",      is_of<Metric::compaction_keeps_latest>,     {successor_cut, damaged_file, faulty_replication}},
  {"stored-as-sent",               is_of<Metric::stored_as_sent>,              {damaged_file}},
  {"local-deletion-is-stored",     is_of<Metric::local_deletion_is_stored>,    {damaged_file}},
  {"one-controller-per-epoch",     is_of<Metric::one_controller_per_epoch>,    {}},
  {"committed-metadata-is-kept",   is_of<Metric::committed_metadata_is_kept>,  {}},
  {"acked-commit-survives",        is_of<Metric::acked_commit_survives>,       {cut_by_leader, commit_cleaned_early, damaged_file, faulty_replication}},
  {"stale-commit-is-refused",      is_of<Metric::stale_commit_is_refused>,     {unfenced_member}},
  {"input-has-output",             is_of<Metric::input_has_output>,            {late_request, unverified_write, input_cut, marker_cut, offsets_cut, transaction_state_cut}},
  {"tombstone-reaches-replicas",   is_of<Metric::tombstone_reaches_replicas>,  {tombstone_aged, damaged_file, faulty_replication}},
  {"tombstone-reaches-consumers",  is_of<Metric::tombstone_reaches_consumers>, {tombstone_aged, truncation_unseen, cleaned_and_cut, damaged_file}},
  {"retry-is-recognised",          is_of<Metric::retry_is_recognised>,         {producer_snapshot, producer_forgotten, damaged_file, faulty_replication}},
  {"poll-follows-position",        is_of<Metric::poll_follows_position>,       {damaged_file}},
  {"acknowledgement-is-final",     is_of<Metric::acknowledgement_is_final>,    {share_state_cut, late_state_write, share_offsets_moved}},
  {"one-holder-per-record",        is_of<Metric::one_holder_per_record>,       {share_offsets_moved}},
  {"deliveries-are-limited",       is_of<Metric::deliveries_are_limited>,      {}},
};
// clang-format on

const protocol::Bug* bug_cured_by(std::optional<protocol::Rule> rule) {
  const auto found = std::ranges::find(protocol::known_bugs(), rule, &protocol::Bug::cured_by);
  return found == protocol::known_bugs().end() ? nullptr : &*found;
}

}  // namespace

Ruling rule_on(const Facts& facts, const Harm& harm) {
  const HarmContext context{facts, harm};
  const auto promise = std::ranges::find_if(promises, [&](const Promise& each) { return each.covers(context); });
  if (promise == std::end(promises)) return {.bug = bug_cured_by(bug_behind(context))};
  Ruling ruling{promise->name};
  for (const WaiverTest test : promise->waivers) {
    const Excuse excuse = test != nullptr ? test(context) : Excuse{};
    if (excuse) return {promise->name, excuse.waiver, bug_cured_by(excuse.rule)};
    if (ruling.bug == nullptr) ruling.bug = bug_cured_by(excuse.rule);
  }
  ruling.waiver = waivers::metadata_lost(context).waiver;
  return ruling;
}

}  // namespace klamm::check
