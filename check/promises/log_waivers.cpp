#include <ranges>

#include "check/history/faulty_replication.h"
#include "check/promises/waivers.h"

namespace klamm::check::waivers {
namespace {

using protocol::Rule;

Excuse excuse_for_damage(const HarmContext& context, const Term& term) {
  const FaultKind kind = context.facts.faults[term.damage].kind;
  if (kind == FaultKind::corrupted) return {Waiver::damaged_file};
  if (kind == FaultKind::powered_off && term.flushes_each_write) return {};
  if (term.replicas_failed >= std::max<int64_t>(term.min_isr, 1)) return {Waiver::replicas_lost_data};
  // Fewer failed than min.insync.replicas allows for, so a complete replica was passed over.
  const Excuse bug =
      context.bug(term.was_alone_in_isr ? Rule::eligible_leader_replicas : Rule::isr_checks_broker_epoch);
  return bug ? Excuse{Waiver::replicas_lost_data, bug.rule} : bug;
}

// Why that leader may lack what was committed.
Excuse excuse_for(const HarmContext& context, const PartitionFacts& partition, const Term& term) {
  for (const Term& elected : partition.elections_behind(term) | std::views::reverse) {
    if (elected.unclean_is_allowed) return {Waiver::unclean_election};
    if (&elected != &term && elected.election == events::Election::last_known_leader)
      return {Waiver::replicas_lost_data};
  }
  return term.damage == none ? Excuse{} : excuse_for_damage(context, term);
}

Excuse damage_in(const Facts& facts, const Location& location) {
  const auto covers = [&](const Damage& damage) {
    return damage.from <= location.offset && facts.faults[damage.fault].from <= location.at;
  };
  return {std::ranges::any_of(facts.partitions[location.partition].damages, covers) ? Waiver::damaged_file
                                                                                    : Waiver::none};
}

Excuse aged_out(const HarmContext& context, Offset offset, sim::Instant written_at) {
  const auto may_remove = [&](const Cleaning& cleaning) {
    return cleaning.end > offset && cleaning.at - written_at + cleaning.clock_gain >= cleaning.delete_retention;
  };
  return {std::ranges::any_of(context.partition().cleanings, may_remove) ? Waiver::delete_retention : Waiver::none};
}

// The truncation, up to that time, that took from the same replica some of what it had cleaned above the offset.
const Truncation* cut_into(const PartitionFacts& partition, const Cleaning& cleaning, Offset offset,
                           sim::Instant until) {
  const auto found = std::ranges::find_if(partition.truncations, [&](const Truncation& cut) {
    return cut.host == cleaning.host && cut.at >= cleaning.at && cut.at <= until && cut.from > offset &&
           cut.from < cleaning.end;
  });
  return found == partition.truncations.end() ? nullptr : &*found;
}

}  // namespace

Excuse cut_by_leader(const HarmContext& context) {
  const Term* term = context.harm.evidence.term;
  return term == nullptr ? Excuse{} : excuse_for(context, context.partition(), *term);
}

Excuse damaged_file(const HarmContext& context) {
  return context.location.partition == none ? Excuse{} : damage_in(context.facts, context.location);
}

Excuse metadata_lost(const HarmContext& context) {
  const auto cluster = context.facts.clusters.find(context.cluster());
  const bool is_lost = cluster != context.facts.clusters.end() && cluster->second.metadata_damage != none &&
                       cluster->second.broken_at <= context.location.at;
  return {is_lost ? Waiver::metadata_lost : Waiver::none};
}

Excuse faulty_replication(const HarmContext& context) {
  if (context.location.partition == none) return {};
  for (const FaultyReplication& faulty : context.partition().faulty_replications) {
    if (faulty.from <= context.location.offset && faulty.at <= context.location.at) return context.bug(faulty.rule);
  }
  // A replica can part from the log while it is outside the ISR, and return with that unseen.
  for (const ReplicaFacts& replica : context.partition().replicas) {
    const Offset parted = replica.log.common_prefix(context.partition().committed);
    if (parted > context.location.offset || parted >= std::min(replica.log.end(), context.partition().committed.end()))
      continue;
    if (const auto rule = faulty_rule(context.facts, context.partition(), replica, parted)) return context.bug(*rule);
  }
  return {};
}

Excuse removed_and_cut(const HarmContext& context) {
  // A follower that is stuck differs just below its end.
  const Offset offset = context.location.offset - (context.harm.kind == Metric::replicas_catch_up ? 1 : 0);
  const Removal* removal = offset < 0 ? nullptr : context.partition().removal_of(offset);
  return removal == nullptr
             ? Excuse{}
             : loss_between(context, context.location.partition, removal->at, context.location.at, offset);
}

Excuse stale_high_watermark(const HarmContext& context) {
  const Term* term = context.harm.evidence.term;
  const bool trails = term != nullptr && context.harm.evidence.breach->found < term->log.end();
  return trails ? context.bug(Rule::end_offset_waits_for_epoch_start) : Excuse{};
}

Excuse successor_cut(const HarmContext& context) {
  const Evidence& evidence = context.harm.evidence;
  if (evidence.other == none) return context.producer().transactional() ? marker_cut(context) : Excuse{};
  if (context.facts.copies[evidence.other].readable_at == never) {
    if (const Excuse bug = context.bug(Rule::cleaner_stops_at_high_watermark); bug.rule) return bug;
  }
  return cut_by_leader(context);
}

Excuse commit_cleaned_early(const HarmContext& context) {
  const Breach& breach = *context.harm.evidence.breach;
  const PartitionFacts& offsets = context.facts.partitions[breach.partition];
  for (const Cleaning& cleaning : offsets.cleanings) {
    if (cleaning.host != breach.host || cleaning.at > breach.at ||
        cleaning.end <= std::max(cleaning.committed, Offset::of(breach.found)))
      continue;
    if (cut_into(offsets, cleaning, Offset::of(breach.found), breach.at) != nullptr)
      return context.bug(Rule::cleaner_stops_at_high_watermark);
  }
  return {};
}

Excuse cleaned_and_cut(const HarmContext& context) {
  const PartitionFacts& partition = context.partition();
  const Offset offset = context.location.offset;
  for (const Cleaning& cleaning : partition.cleanings) {
    const Truncation* cut = cleaning.removed > 0 ? cut_into(partition, cleaning, offset, context.location.at) : nullptr;
    if (cut == nullptr) continue;
    // Any record after the gap would have brought the follower along.
    if (context.harm.kind == Metric::replicas_catch_up && cut->from < partition.committed.end()) continue;
    const Excuse excuse = cut->from >= cleaning.committed
                              ? context.bug(Rule::cleaner_stops_at_high_watermark)
                              : loss_between(context, context.location.partition, cleaning.at, cut->at, offset);
    if (excuse || excuse.rule) return excuse;
  }
  return {};
}

Excuse tombstone_aged(const HarmContext& context) {
  return aged_out(context, context.location.offset, context.facts.copies[context.harm.evidence.copy].at);
}

Excuse marker_cleaned(const HarmContext& context) {
  const sim::Instant marked_at = context.facts.copies[context.harm.evidence.copy].marked_at;
  return marked_at == never ? Excuse{} : aged_out(context, context.location.offset, marked_at);
}

Excuse loss_between(const HarmContext& context, PartitionId id, sim::Instant from, sim::Instant to, Offset above) {
  if (id == none) return {};
  const PartitionFacts& partition = context.facts.partitions[id];
  Excuse found;
  for (const Term& term : partition.terms) {
    if (!term.cuts() || term.cut_to <= above || term.cut_until < from || term.at > to) continue;
    if (const Excuse excuse = excuse_for(context, partition, term); excuse || !found.rule) found = excuse;
    if (found) return found;
  }
  for (const FaultyReplication& faulty : partition.faulty_replications) {
    if (faulty.at <= to && !found) found = context.bug(faulty.rule);
  }
  const Excuse damage = damage_in(context.facts, {.partition = id, .at = to});
  return damage ? damage : found;
}

}  // namespace klamm::check::waivers
