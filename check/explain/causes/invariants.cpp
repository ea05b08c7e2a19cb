// How replicas differ, and how an invariant failed.
#include "check/explain/causes/harm_narrator.h"
#include "sim/defect.h"

namespace klamm::check {
namespace {

std::string held_by(const HarmNarrator& say, const ReplicaFacts& replica) {
  const Epoch epoch = replica.log.epoch_at(say.evidence.offset);
  const CopyId copy = say.facts.find_copy(say.partition(), say.evidence.offset, epoch);
  return fmt::format("{} holds {} from leader epoch {}", say.host(replica.host),
                     copy == none ? "a marker" : say.record(say.facts.copies[copy].record), epoch);
}

std::string what_happened(const HarmNarrator& say, const Breach& breach) {
  if (breach.handout != none) return breach_in_queue(say, breach);
  switch (breach.invariant) {
    case Metric::one_leader_per_epoch:
      return fmt::format("became leader of {} in epoch {}, as {} had before it", say.the_partition(), breach.found,
                         say.host(static_cast<sim::HostId>(breach.required)));
    case Metric::one_controller_per_epoch:
      return fmt::format("became the active controller in epoch {}, as {} had before it", breach.found,
                         say.host(static_cast<sim::HostId>(breach.required)));
    case Metric::committed_metadata_is_kept: {
      const FaultId damage = say.facts.clusters.at(breach.subject).metadata_damage;
      return fmt::format("was the active controller without the committed {} of the metadata log{}",
                         Narrator::offsets(breach.found, breach.required), say.because(damage));
    }
    case Metric::end_offset_monotonic:
      return fmt::format(
          "gave {} as the end offset of {}, after a client had been given {}: a new leader starts from the high "
          "watermark that it had as a follower",
          breach.found, say.the_partition(), breach.required);
    case Metric::isr_holds_committed:
      return fmt::format("was in the ISR of {} without the committed {}", say.the_partition(),
                         Narrator::offsets(breach.found, breach.required));
    case Metric::local_deletion_is_stored:
      return fmt::format("deleted {} of {} from its disk, though the object store had not been given offset {}",
                         Narrator::offsets(breach.found, breach.required), say.the_partition(), breach.found);
    case Metric::leader_holds_committed: {
      const Term* term = say.evidence.term;
      return fmt::format(
          "became leader of {} without the committed {}{}", say.the_partition(),
          Narrator::offsets(breach.found, breach.required),
          term != nullptr && term->election == events::Election::unclean ? ": " + how_elected(say, *term) : "");
    }
    case Metric::acked_commit_survives:
      return fmt::format(
          "was the coordinator of {} without its commit of offset {} for {}, which had been answered as stored",
          say.name(say.group().name), breach.required, say.name(breach.subject));
    case Metric::stale_commit_is_refused:
      return fmt::format(
          "accepted a commit for {} from {}", say.name(say.group().name),
          breach.found == breach.required
              ? "a member that it had removed"
              : fmt::format("generation {}, while the group was in generation {}", breach.found, breach.required));
    case Metric::retry_is_recognised:
      if (breach.required < 0)
        return fmt::format("took a batch for a duplicate of offset {} of {}, which its log no longer held",
                           breach.found, say.the_partition());
      return fmt::format(
          "refused the retry of a batch for its sequence numbers, though it held that batch at offset {} of {}, among "
          "the producer's last five",
          breach.found, say.the_partition());
    default:
      KLAMM_ASSERT(breach.invariant == Metric::poll_follows_position);
      return fmt::format("was handed offset {} of {}, though its position was {}", breach.found, say.the_partition(),
                         breach.required);
  }
}

std::string without_tombstone(const HarmNarrator& say) {
  const Copy tombstone = say.copy();
  const bool is_reader = say.evidence.group != none;
  std::string text = fmt::format("{} {} {}, and {} the tombstone {} that deletes its key at {}",
                                 is_reader ? say.the_reader() : say.host(say.evidence.host),
                                 is_reader ? "finished" : "holds", say.record(say.other().record),
                                 is_reader ? "was never handed" : "lacks", say.the_record(), say.place_of(tombstone));
  const std::vector<Cleaning>& cleanings = say.partition().cleanings;
  const auto last = std::find_if(cleanings.rbegin(), cleanings.rend(),
                                 [&](const Cleaning& cleaning) { return cleaning.end > tombstone.offset; });
  if (last == cleanings.rend()) return text;
  return fmt::format("{}: it was stored at {}, the cleaner last passed it {} later, and delete.retention.ms is {}",
                     text, say.at(tombstone.at), span_text(last->at - tombstone.at), span_text(last->delete_retention));
}

std::string without_latest_value(const HarmNarrator& say) {
  std::string start = fmt::format("{} lacks {} ({}), the last committed value of its key", say.host(say.evidence.host),
                                  say.the_record(), say.place_of(say.copy()));
  if (say.evidence.other == none) return start;
  return fmt::format("{}: the cleaner removed it for {}, which {}was later truncated", start,
                     say.record(say.other().record),
                     say.other().readable_at == never ? "lay above the high watermark and " : "");
}

}  // namespace

std::string cause_of_divergence(const HarmNarrator& say) {
  const PartitionFacts& partition = say.partition();
  const std::string place = fmt::format("at offset {} of {}", say.evidence.offset, say.the_partition());
  if (say.evidence.fault != none)
    return fmt::format("{}, the files of {} differ from the leader's; {}", place, say.host(say.evidence.host),
                       say.fault(say.evidence.fault));
  return fmt::format("{}, {} and the leader {}; {}", place, held_by(say, *partition.replica_on(say.evidence.host)),
                     held_by(say, *partition.acting_leader()),
                     say.harm.mechanism == Mechanism::stale_replica
                         ? "it has not rejoined the ISR"
                         : "it is in the ISR, yet never truncated what it had from an earlier leader");
}

std::string cause_of_breach(const HarmNarrator& say) {
  if (const Breach* breach = say.evidence.breach)
    return fmt::format("at {}, {} {}", say.at(breach->at), say.host(breach->host), what_happened(say, *breach));
  if (say.harm.kind == Metric::compaction_keeps_latest) return without_latest_value(say);
  if (say.harm.kind == Metric::stored_as_sent)
    return fmt::format("{} was given {}, but the leader's disk holds another key or value there", say.the_record(),
                       say.place_of(say.copy()));
  if (say.harm.mechanism == Mechanism::tombstone_missed || say.harm.kind == Metric::tombstone_reaches_consumers)
    return without_tombstone(say);
  KLAMM_ASSERT(say.harm.kind == Metric::replicas_catch_up);
  const ReplicaFacts* replica = say.partition().replica_on(say.evidence.host);
  return fmt::format(
      "{} runs and every fault is healed, yet it is not back in the ISR of {}: its log ends at {} and the leader's at "
      "{}",
      say.host(say.evidence.host), say.the_partition(), replica != nullptr ? replica->log.end() : Offset{0},
      say.partition().acting_leader()->log.end());
}

}  // namespace klamm::check
