// Why a group finished records again, or in another order than they were sent.
#include "check/judges/judges.h"
#include "check/promises/handover.h"

namespace klamm::check {
namespace {

using events::CommitMode;
using events::PositionSource;

constexpr std::array<Mechanism, disruption_kinds> disruption_mechanisms{Mechanism::crash,
                                                                        Mechanism::application_stopped,
                                                                        Mechanism::slow_poll,
                                                                        Mechanism::session_timeout,
                                                                        Mechanism::rebalance_timeout,
                                                                        Mechanism::member_replaced,
                                                                        Mechanism::transaction_aborted,
                                                                        Mechanism::commit_failed,
                                                                        Mechanism::partitions_lost,
                                                                        Mechanism::offset_lowered,
                                                                        Mechanism::uncommitted_at_close};

Mechanism find_repeat(const Facts& facts, const GroupFacts& group, const Repeat& repeat, Evidence& evidence) {
  if (!repeat.same_offset) {
    if (facts.copies[repeat.earlier].record == evidence.record) return Mechanism::stored_twice;
    const bool was_translated = group.progress.get(evidence.partition).translation.has_value();
    return was_translated ? Mechanism::translation_lag : Mechanism::moved_cluster;
  }
  const Expiry& expiry = group.progress.get(evidence.partition).expiry;
  if (repeat.source == PositionSource::no_committed_offset && expiry.at <= repeat.at) {
    return expiry.had_members ? Mechanism::offsets_expired_in_live_group : Mechanism::offsets_expired;
  }
  const ConsumerFacts& consumer = facts.consumers[repeat.consumer];
  const ConsumerFacts& earlier = facts.consumers[repeat.earlier_by];
  const HostFacts& host = facts.hosts[earlier.host];
  if (host.commit == CommitMode::none) return Mechanism::never_commits;
  if (repeat.source == PositionSource::out_of_range) return Mechanism::out_of_range;
  if (earlier.host != consumer.host && (host.assigns_by_hand || facts.hosts[consumer.host].assigns_by_hand))
    return Mechanism::two_readers;
  if (repeat.was_read_in_rebalance) return Mechanism::revoked_uncommitted;
  // A clean stop commits what is finished, unless the work goes on beside the polling.
  const bool commits_at_handover = host.commit != CommitMode::queued && host.commit != CommitMode::finished &&
                                   (host.commit || earlier.settings.auto_commit != 0);
  const MemberDisruption found = find_disruption(
      facts, group, repeat, commits_at_handover ? DisruptionKind::offset_lowered : DisruptionKind::ended);
  if (found.event != nullptr) {
    evidence.disruption = found.event;
    return disruption_mechanisms[static_cast<size_t>(found.kind)];
  }
  if (repeat.source == PositionSource::seek || repeat.source == PositionSource::truncation || !commits_at_handover)
    return Mechanism::read_again;
  // rd_kafka_topic_partition_list_set_offsets takes only a stored offset that lies past the last commit.
  if (repeat.was_below_old_position && earlier.settings.auto_commit != 0 && host.is_librdkafka())
    return Mechanism::below_last_commit;
  return may_have_awaited_check(facts, group, repeat) ? Mechanism::position_unchecked : Mechanism::handover;
}

void judge_repeat(const JudgeContext& judging, const GroupFacts& group, const Repeat& repeat) {
  Evidence evidence = judging.of_reading(group, repeat.copy, repeat.consumer);
  evidence.other = repeat.earlier;
  evidence.at = repeat.at;
  const Mechanism mechanism = find_repeat(judging.facts, group, repeat, evidence);
  const Scopes scopes = judging.scopes_in(evidence.partition, judging.facts.consumers[repeat.consumer].client);
  if (repeat.same_offset) judging.findings.add({Metric::reprocessed, mechanism, evidence}, scopes);
  if (repeat.first_at_any_offset) judging.findings.add({Metric::repeated, mechanism, evidence}, scopes);
  if (mechanism == Mechanism::handover) judging.findings.add({Metric::clean_handover, mechanism, evidence}, scopes);
}

// One key is in two partitions.
Mechanism find_key_split(const Facts& facts, const Copy& late, const Copy& early) {
  const auto created_at = [&](PartitionId id) { return facts.partitions[id].terms.front().at; };
  if (const auto topic = facts.topics.find(facts.partitions[late.partition].topic); topic != facts.topics.end()) {
    const std::vector<PartitionId>& partitions = topic->second.partitions;
    const auto was_added = [&](PartitionId id) {
      return created_at(id) > created_at(partitions.front()) && created_at(id) <= std::max(late.at, early.at);
    };
    if (std::ranges::any_of(partitions, was_added)) return Mechanism::key_moved;
  }
  return facts.records[late.record].client != facts.records[early.record].client ? Mechanism::partitioners_differ
                                                                                 : Mechanism::key_spread;
}

Mechanism find_inversion(const Facts& facts, const Inversion& inversion) {
  const Copy& late = facts.copies[inversion.copy];
  const Copy& early = facts.copies[inversion.overtaken_by];
  if (facts.partitions[late.partition].topic != facts.partitions[early.partition].topic) return Mechanism::detour;
  if (late.partition == early.partition)
    return late.offset > early.offset ? Mechanism::stored_out_of_order : Mechanism::finished_out_of_order;
  return facts.records[facts.records[late.record].origin].key == none ? Mechanism::no_key
                                                                      : find_key_split(facts, late, early);
}

// Its figures take the place of those from the odd id that the program has printed. Only now are its topics known.
void judge_redeliveries(const JudgeContext& judging, const GroupFacts& group) {
  const Facts& facts = judging.facts;
  Tally& tally = judging.findings.tally();
  tally.subtract(group.fetching.as_reported);
  const auto count = [&](Metric metric, CopyId id, ConsumerId consumer) {
    const PartitionId partition = facts.copies[id].partition;
    if (group.progress.get(partition).client == sim::Name::none) return false;
    Scopes scopes = judging.scopes_in(partition, facts.consumers[consumer].client);
    scopes.host = facts.hosts[facts.consumers[consumer].host].name;
    tally.add(metric, scopes);
    return true;
  };
  for (CopyId id = 0; id < std::ssize(facts.copies); ++id) {
    if (const ConsumerId by = group.fetching.copies.get(id).by; by != none) count(Metric::processed, id, by);
  }
  for (const Redelivery& again : group.fetching.redeliveries) {
    Evidence evidence = judging.of_reading(group, again.copy, again.consumer);
    evidence.other = again.earlier;
    evidence.at = again.at;
    const Scopes scopes = judging.scopes_in(evidence.partition, facts.consumers[again.consumer].client);
    if (again.copy == again.earlier && count(Metric::reprocessed, again.copy, again.consumer)) {
      count(Metric::processed, again.copy, again.before.by);
      judging.findings.add({Metric::reprocessed, Mechanism::redelivered, evidence}, scopes);
    }
    if (again.first_at_any_offset && count(Metric::repeated, again.copy, again.consumer))
      judging.findings.add({Metric::repeated, Mechanism::redelivered, evidence}, scopes);
  }
}

}  // namespace

void judge_repeats(const JudgeContext& judging) {
  for (const GroupFacts& group : judging.facts.groups) {
    if (group.is_queue) continue;
    if (group.is_judged_by_fetches()) {
      judge_redeliveries(judging, group);
      continue;
    }
    for (const Repeat& repeat : group.repeats) judge_repeat(judging, group, repeat);
    for (const Inversion& inversion : group.inversions) {
      Evidence evidence = judging.of_reading(group, inversion.copy, inversion.consumer);
      evidence.other = inversion.overtaken_by;
      evidence.at = inversion.at;
      judging.findings.add({Metric::out_of_order, find_inversion(judging.facts, inversion), evidence},
                           judging.scopes_in(evidence.partition, judging.facts.consumers[inversion.consumer].client));
    }
  }
}

}  // namespace klamm::check
