#include "check/promises/waivers.h"

namespace klamm::check::waivers {

using events::PositionSource;
using protocol::Rule;

Excuse offsets_moved(const Claim& claim) {
  const Facts& facts = claim.facts;
  const Send& first = facts.sends[facts.copies[claim.harm.evidence.other].send];
  const Send& again = facts.sends[claim.harm.evidence.send];
  const Copy& input = facts.copies[again.input];
  const auto is_between = [&](sim::Instant at) { return at >= first.at && at <= again.at; };
  const Progress& progress = claim.group().progress.get(input.partition);
  // After an abort an application rightly goes back, and what it wrote must then be gone.
  const auto goes_back = [&](const Rewind& rewind) {
    const bool is_chosen = rewind.source == PositionSource::seek &&
                           first.told == events::TransactionOutcome::committed && !claim.group().is_mirror;
    const bool is_forced = rewind.source == PositionSource::out_of_range || rewind.source == PositionSource::truncation;
    return (is_chosen || is_forced) && is_between(rewind.at) && rewind.to <= input.offset;
  };
  const auto lowers = [&](const UpsetEvent& lowered) {
    return lowered.detail == facts.partitions[input.partition].name && is_between(lowered.at) &&
           lowered.amount <= input.offset;
  };
  const bool has_moved = is_between(progress.expiry.at) || std::ranges::any_of(progress.rewinds, goes_back) ||
                         std::ranges::any_of(claim.group().upsets[static_cast<size_t>(Upset::offset_lowered)], lowers);
  return {has_moved ? Waiver::offsets_moved : Waiver::none};
}

Excuse offsets_cut(const Claim& claim) {
  const Facts& facts = claim.facts;
  const Evidence& evidence = claim.harm.evidence;
  const sim::Instant from = evidence.send == none ? facts.reading_of(claim.group(), evidence.record).first_handed_at
                                                  : facts.sends[facts.records[evidence.record].first_send].at;
  // A mirror keeps its offsets in the other cluster.
  for (const GroupFacts& group : facts.groups) {
    const bool keeps_them =
        &group == &claim.group() || (claim.group().is_mirror && without_cluster(facts.text_of(group.name)) ==
                                                                    without_cluster(facts.text_of(claim.group().name)));
    if (!keeps_them) continue;
    if (const Excuse excuse =
            loss_between(claim, facts.partition_ids.get(group.offsets_partition), from, claim.site.at);
        excuse || excuse.rule)
      return excuse;
  }
  return {};
}

Excuse input_cut(const Claim& claim) {
  const auto covers = [&](const Term& term) {
    return term.cuts() && term.cut_from <= claim.site.offset && claim.site.offset < term.cut_to;
  };
  if (std::ranges::none_of(claim.partition().terms, covers)) return damaged_file(claim);
  return loss_between(claim, claim.site.partition, sim::Instant::min(), claim.site.at, claim.site.offset);
}

Excuse unfenced_member(const Claim& claim) {
  if (const Breach* breach = claim.harm.evidence.breach)
    return breach->epoch != 0 ? claim.bug(Rule::generation_fences_transactional_commit) : Excuse{};
  // Before KIP-447 OffsetFetch does not wait for a transaction's marker; only a new producer's InitProducerId does.
  if (&claim.first_producer() == &claim.producer())
    return claim.bug(Rule::generation_fences_transactional_commit, claim.producer().host);
  if (claim.first_producer().settings.transactional_id == claim.producer().settings.transactional_id) return {};
  const Excuse first = claim.bug(Rule::generation_fences_transactional_commit, claim.first_producer().host);
  return first.rule ? first : claim.bug(Rule::generation_fences_transactional_commit, claim.producer().host);
}

Excuse truncation_unseen(const Claim& claim) {
  const Evidence& evidence = claim.harm.evidence;
  if (evidence.term == nullptr) return {};
  if (claim.is_by({Mechanism::came_back})) return {Waiver::came_back};
  if (claim.is_by({Mechanism::late_fetch})) return {Waiver::late_fetch};
  if (evidence.host != sim::no_host && claim.facts.hosts[evidence.host].commit == events::CommitMode::external)
    return {Waiver::offsets_moved};
  // A seek to an offset alone leaves the position without an epoch, until a record is read.
  const auto leaves_no_epoch = [&](const Rewind& seek) {
    if (seek.source != PositionSource::seek || seek.to <= claim.site.offset || seek.at > evidence.term->cut_until)
      return false;
    for (CopyId id = claim.partition().copy_at.get(seek.to); id != none;
         id = claim.facts.copies[id].earlier_at_offset) {
      if (claim.facts.copies[id].epoch < evidence.term->epoch && claim.group().copies.get(id).handed_at >= seek.at)
        return false;
    }
    return true;
  };
  if (std::ranges::any_of(claim.group().progress.get(claim.site.partition).rewinds, leaves_no_epoch))
    return {Waiver::offsets_moved};
  return claim.bug(Rule::consumer_detects_truncation, evidence.host);
}

Excuse offsets_age_from_commit(const Claim& claim) { return claim.bug(Rule::offsets_age_from_empty_group); }

Excuse member_trouble(const Claim& claim) {
  if (claim.is_by({Mechanism::position_unchecked})) return {Waiver::position_unchecked};
  if (claim.is_by({Mechanism::revoked_uncommitted})) return {Waiver::revoked_uncommitted};
  if (claim.is_by({Mechanism::offset_lowered})) return {Waiver::offsets_moved};
  return {claim.harm.evidence.upset != nullptr ? Waiver::member_failed : Waiver::none};
}

Excuse records_after_commit(const Claim& claim) {
  const ConsumerFacts& consumer = claim.facts.consumers[claim.harm.evidence.consumer];
  return consumer.settings.auto_commit != 0 ? claim.bug(Rule::no_records_after_revoking_commit, consumer.host)
                                            : Excuse{};
}

std::optional<Rule> bug_behind(const Claim& claim) {
  if (claim.is_by({Mechanism::first_batch_overtaken})) return claim.bug(Rule::empty_partition_needs_sequence_zero).rule;
  if (claim.is_by({Mechanism::follower_halts})) return claim.bug(Rule::follower_ahead_truncates).rule;
  if (claim.is_by({Mechanism::hanging_transaction})) return unverified_write(claim).rule;
  if (claim.is_by({Mechanism::offsets_expired_in_live_group})) return offsets_age_from_commit(claim).rule;
  if (claim.is_by({Mechanism::handover})) return records_after_commit(claim).rule;
  if (claim.is_by({Mechanism::replication})) return faulty_replication(claim).rule;
  const bool cannot_fetch = claim.is_by({Mechanism::record_too_large, Mechanism::fetch_returns_nothing}) &&
                            claim.harm.kind != Metric::dropped;
  return cannot_fetch ? claim.bug(Rule::first_batch_comes_whole).rule : std::nullopt;
}

}  // namespace klamm::check::waivers
