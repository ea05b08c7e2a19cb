#include "check/promises/waivers.h"

namespace klamm::check::waivers {

using events::PositionSource;
using protocol::Rule;

Excuse offsets_moved(const HarmContext& context) {
  const Facts& facts = context.facts;
  const Send& first = facts.sends[facts.copies[context.harm.evidence.other].send];
  const Send& again = facts.sends[context.harm.evidence.send];
  const Copy& input = facts.copies[again.input];
  const auto is_between = [&](sim::Instant at) { return at >= first.at && at <= again.at; };
  const Progress& progress = context.group().progress.get(input.partition);
  // After an abort an application rightly goes back, and what it wrote must then be gone.
  const auto goes_back = [&](const Rewind& rewind) {
    const bool is_chosen = rewind.source == PositionSource::seek &&
                           first.told == events::TransactionOutcome::committed && !context.group().is_mirror;
    const bool is_forced = rewind.source == PositionSource::out_of_range || rewind.source == PositionSource::truncation;
    return (is_chosen || is_forced) && is_between(rewind.at) && rewind.to <= input.offset;
  };
  const auto lowers = [&](const Disruption& lowered) {
    return lowered.detail == facts.partitions[input.partition].name && is_between(lowered.at) &&
           lowered.amount <= input.offset;
  };
  const bool has_moved = is_between(progress.expiry.at) || std::ranges::any_of(progress.rewinds, goes_back) ||
                         std::ranges::any_of(context.group().disrupted_by(DisruptionKind::offset_lowered), lowers);
  return {has_moved ? Waiver::offsets_moved : Waiver::none};
}

Excuse offsets_cut(const HarmContext& context) {
  const Facts& facts = context.facts;
  const Evidence& evidence = context.harm.evidence;
  const sim::Instant from = evidence.send == none ? facts.reading_of(context.group(), evidence.record).first_handed_at
                                                  : facts.sends[facts.records[evidence.record].first_send].at;
  // A mirror keeps its offsets in the other cluster.
  for (const GroupFacts& group : facts.groups) {
    const bool keeps_them =
        &group == &context.group() ||
        (context.group().is_mirror && facts.plain_text_of(group.name) == facts.plain_text_of(context.group().name));
    if (!keeps_them) continue;
    if (const Excuse excuse =
            loss_between(context, facts.partition_ids.get(group.offsets_partition), from, context.location.at);
        excuse || excuse.rule)
      return excuse;
  }
  return {};
}

Excuse input_cut(const HarmContext& context) {
  const auto covers = [&](const Term& term) { return term.cuts_offset(context.location.offset); };
  if (std::ranges::none_of(context.partition().terms, covers)) return damaged_file(context);
  return loss_between(context, context.location.partition, sim::Instant::min(), context.location.at,
                      context.location.offset);
}

Excuse unfenced_member(const HarmContext& context) {
  if (const Breach* breach = context.harm.evidence.breach)
    return breach->epoch != 0 ? context.bug(Rule::generation_fences_transactional_commit) : Excuse{};
  // Before KIP-447 OffsetFetch does not wait for a transaction's marker; only a new producer's InitProducerId does.
  if (&context.first_producer() == &context.producer())
    return context.bug(Rule::generation_fences_transactional_commit, context.producer().host);
  if (context.first_producer().settings.transactional_id == context.producer().settings.transactional_id) return {};
  const Excuse first = context.bug(Rule::generation_fences_transactional_commit, context.first_producer().host);
  return first.rule ? first : context.bug(Rule::generation_fences_transactional_commit, context.producer().host);
}

Excuse truncation_unseen(const HarmContext& context) {
  const Evidence& evidence = context.harm.evidence;
  if (evidence.term == nullptr) return {};
  if (context.is_by({Mechanism::came_back})) return {Waiver::came_back};
  if (context.is_by({Mechanism::late_fetch})) return {Waiver::late_fetch};
  if (evidence.host != sim::no_host && context.facts.hosts[evidence.host].commit == events::CommitMode::external)
    return {Waiver::offsets_moved};
  // A seek to an offset alone leaves the position without an epoch, until a record is read.
  const auto leaves_no_epoch = [&](const Rewind& seek) {
    if (seek.source != PositionSource::seek || seek.to <= context.location.offset || seek.at > evidence.term->cut_until)
      return false;
    const auto gave_it_one = [&](CopyId id) {
      return context.facts.copies[id].epoch < evidence.term->epoch &&
             context.group().copies.get(id).handed_at >= seek.at;
    };
    return context.facts.find_copy_if(context.partition(), seek.to, gave_it_one) == none;
  };
  if (std::ranges::any_of(context.group().progress.get(context.location.partition).rewinds, leaves_no_epoch))
    return {Waiver::offsets_moved};
  return context.bug(Rule::consumer_detects_truncation, evidence.host);
}

Excuse offsets_age_from_commit(const HarmContext& context) { return context.bug(Rule::offsets_age_from_empty_group); }

Excuse member_disrupted(const HarmContext& context) {
  if (context.is_by({Mechanism::position_unchecked})) return {Waiver::position_unchecked};
  if (context.is_by({Mechanism::revoked_uncommitted})) return {Waiver::revoked_uncommitted};
  if (context.is_by({Mechanism::offset_lowered})) return {Waiver::offsets_moved};
  return {context.harm.evidence.disruption != nullptr ? Waiver::member_failed : Waiver::none};
}

Excuse records_after_commit(const HarmContext& context) {
  // The fault is with the member that gave the partition up.
  const Evidence& evidence = context.harm.evidence;
  const ConsumerId first = context.group().copies.get(evidence.copy).finished_by;
  const ConsumerFacts& consumer = context.facts.consumers[first != none ? first : evidence.consumer];
  return consumer.settings.auto_commit != 0 ? context.bug(Rule::no_records_after_revoking_commit, consumer.host)
                                            : Excuse{};
}

std::optional<Rule> bug_behind(const HarmContext& context) {
  if (context.is_by({Mechanism::first_batch_overtaken}))
    return context.bug(Rule::empty_partition_needs_sequence_zero).rule;
  if (context.is_by({Mechanism::follower_halts})) return context.bug(Rule::follower_ahead_truncates).rule;
  if (context.is_by({Mechanism::hanging_transaction})) return unverified_write(context).rule;
  if (context.is_by({Mechanism::offsets_expired_in_live_group})) return offsets_age_from_commit(context).rule;
  if (context.is_by({Mechanism::handover})) return records_after_commit(context).rule;
  if (context.is_by({Mechanism::replication})) return faulty_replication(context).rule;
  const bool cannot_fetch = context.is_by({Mechanism::record_too_large, Mechanism::fetch_returns_nothing}) &&
                            context.harm.kind != Metric::dropped;
  return cannot_fetch ? context.bug(Rule::first_batch_comes_whole).rule : std::nullopt;
}

}  // namespace klamm::check::waivers
