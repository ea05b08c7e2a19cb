#include <ranges>

#include "check/history/faulty_replication.h"
#include "check/promises/waivers.h"

namespace klamm::check::waivers {
namespace {

using protocol::Rule;

Excuse excuse_for_damage(const Claim& claim, const Term& term) {
  const Trouble trouble = claim.facts.faults[term.damage].trouble;
  if (trouble == Trouble::corrupted) return {Waiver::damaged_file};
  if (trouble == Trouble::powered_off && term.flushes_each_write) return {};
  if (term.replicas_failed >= std::max<int64_t>(term.min_isr, 1)) return {Waiver::replicas_lost_data};
  // Fewer failed than min.insync.replicas allows for, so a complete replica was passed over.
  const Excuse bug = claim.bug(term.was_alone_in_isr ? Rule::eligible_leader_replicas : Rule::isr_checks_broker_epoch);
  return bug ? Excuse{Waiver::replicas_lost_data, bug.rule} : bug;
}

// Why that leader may lack what was committed.
Excuse excuse_for(const Claim& claim, const PartitionFacts& partition, const Term& term) {
  for (const Term& elected : partition.elections_behind(term) | std::views::reverse) {
    if (elected.unclean_is_allowed) return {Waiver::unclean_election};
    if (&elected != &term && elected.election == events::Election::last_known_leader)
      return {Waiver::replicas_lost_data};
  }
  return term.damage == none ? Excuse{} : excuse_for_damage(claim, term);
}

Excuse damage_in(const Facts& facts, const Site& site) {
  const auto covers = [&](const Damage& damage) {
    return damage.from <= site.offset && facts.faults[damage.fault].from <= site.at;
  };
  return {std::ranges::any_of(facts.partitions[site.partition].damages, covers) ? Waiver::damaged_file : Waiver::none};
}

Excuse aged_out(const Claim& claim, int64_t offset, sim::Instant written_at) {
  const auto may_remove = [&](const Cleaning& cleaning) {
    return cleaning.end > offset && cleaning.at - written_at + cleaning.clock_gain >= cleaning.delete_retention;
  };
  return {std::ranges::any_of(claim.partition().cleanings, may_remove) ? Waiver::delete_retention : Waiver::none};
}

}  // namespace

Excuse cut_by_leader(const Claim& claim) {
  const Term* term = claim.harm.evidence.term;
  return term == nullptr ? Excuse{} : excuse_for(claim, claim.partition(), *term);
}

Excuse damaged_file(const Claim& claim) {
  return claim.site.partition == none ? Excuse{} : damage_in(claim.facts, claim.site);
}

Excuse metadata_lost(const Claim& claim) {
  const auto cluster = claim.facts.clusters.find(claim.cluster());
  const bool is_lost = cluster != claim.facts.clusters.end() && cluster->second.metadata_damage != none &&
                       cluster->second.broken_at <= claim.site.at;
  return {is_lost ? Waiver::metadata_lost : Waiver::none};
}

Excuse faulty_replication(const Claim& claim) {
  if (claim.site.partition == none) return {};
  for (const FaultyReplication& faulty : claim.partition().faulty_replications) {
    if (faulty.from <= claim.site.offset && faulty.at <= claim.site.at) return claim.bug(faulty.rule);
  }
  // A replica can part from the log while it is outside the ISR, and return with that unseen.
  for (const ReplicaFacts& replica : claim.partition().replicas) {
    const int64_t parted = replica.log.common_prefix(claim.partition().committed);
    if (parted > claim.site.offset || parted >= std::min(replica.log.end(), claim.partition().committed.end()))
      continue;
    if (const auto rule = faulty_rule(claim.facts, claim.partition(), replica, parted)) return claim.bug(*rule);
  }
  return {};
}

Excuse removed_and_cut(const Claim& claim) {
  // A follower that is stuck differs just below its end.
  const int64_t offset = claim.site.offset - (claim.harm.kind == Metric::replicas_catch_up ? 1 : 0);
  const Removal* removal = offset < 0 ? nullptr : claim.partition().removal_of(offset);
  return removal == nullptr ? Excuse{} : loss_between(claim, claim.site.partition, removal->at, claim.site.at, offset);
}

Excuse stale_high_watermark(const Claim& claim) {
  const Term* term = claim.harm.evidence.term;
  const bool trails = term != nullptr && claim.harm.evidence.breach->found < term->log.end();
  return trails ? claim.bug(Rule::end_offset_waits_for_epoch_start) : Excuse{};
}

Excuse successor_cut(const Claim& claim) {
  const Evidence& evidence = claim.harm.evidence;
  if (evidence.other == none) return claim.producer().transactional() ? marker_cut(claim) : Excuse{};
  if (claim.facts.copies[evidence.other].readable_at == never) {
    if (const Excuse bug = claim.bug(Rule::cleaner_stops_at_high_watermark); bug.rule) return bug;
  }
  return cut_by_leader(claim);
}

Excuse commit_cleaned_early(const Claim& claim) {
  const Breach& breach = *claim.harm.evidence.breach;
  const PartitionFacts& offsets = claim.facts.partitions[breach.partition];
  for (const Cleaning& cleaning : offsets.cleanings) {
    if (cleaning.host != breach.host || cleaning.at > breach.at ||
        cleaning.end <= std::max(cleaning.committed, breach.found))
      continue;
    const auto undoes_it = [&](const Truncation& cut) {
      return cut.host == breach.host && cut.at >= cleaning.at && cut.at <= breach.at && cut.from > breach.found &&
             cut.from < cleaning.end;
    };
    if (std::ranges::any_of(offsets.truncations, undoes_it)) return claim.bug(Rule::cleaner_stops_at_high_watermark);
  }
  return {};
}

Excuse tombstone_aged(const Claim& claim) {
  return aged_out(claim, claim.site.offset, claim.facts.copies[claim.harm.evidence.copy].at);
}

Excuse marker_cleaned(const Claim& claim) {
  const sim::Instant marked_at = claim.facts.copies[claim.harm.evidence.copy].marked_at;
  return marked_at == never ? Excuse{} : aged_out(claim, claim.site.offset, marked_at);
}

Excuse loss_between(const Claim& claim, PartitionId id, sim::Instant from, sim::Instant to, int64_t above) {
  if (id == none) return {};
  const PartitionFacts& partition = claim.facts.partitions[id];
  Excuse found;
  for (const Term& term : partition.terms) {
    if (!term.cuts() || term.cut_to <= above || term.cut_until < from || term.at > to) continue;
    if (const Excuse excuse = excuse_for(claim, partition, term); excuse || !found.rule) found = excuse;
    if (found) return found;
  }
  for (const FaultyReplication& faulty : partition.faulty_replications) {
    if (faulty.at <= to && !found) found = claim.bug(faulty.rule);
  }
  const Excuse damage = damage_in(claim.facts, {.partition = id, .at = to});
  return damage ? damage : found;
}

}  // namespace klamm::check::waivers
