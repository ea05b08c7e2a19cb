#include "check/explain/causes/causes.h"

#include "check/explain/causes/harm_narrator.h"

namespace klamm::check {
namespace {

std::string cause_of_silence(const HarmNarrator& say) {
  const std::string& client = say.name(say.facts.records[say.evidence.record].client);
  if (say.harm.mechanism == Mechanism::acked)
    return fmt::format("{} was told that {} was written", client, say.the_record());
  if (say.harm.mechanism == Mechanism::no_result)
    return fmt::format("{} got no result for {}", client, say.the_record());
  return fmt::format("the producer reported that {} had failed, but {} never looked at the result", say.the_record(),
                     client);
}

std::string cause_of_expiry(const HarmNarrator& say) {
  const Removal& removal = *say.partition().removal_of(say.copy().offset);
  const bool by_time = say.harm.mechanism == Mechanism::retention_time;
  return fmt::format("{} was stored at {}; {} deleted {} of {} at {}, since {} is {}", say.the_record(),
                     say.at(say.copy().at), say.host(removal.host), Narrator::offsets(removal.from, removal.to),
                     say.the_partition(), say.at(removal.at), by_time ? "retention.ms" : "retention.bytes",
                     by_time ? span_text(sim::millis(removal.limit)) : size_text(removal.limit));
}

std::string cause_of_ghost(const HarmNarrator& say) {
  const Copy copy = say.copy();
  const Send send = say.send();
  const std::string stored =
      fmt::format("{} stored {} at {}", say.host(copy.leader), say.the_record(), say.at(copy.at));
  if (send.outwaited_at != never) {
    return fmt::format("{}, yet {} stopped waiting for its result at {}{}", stored, say.name(say.producer().client),
                       say.at(send.outwaited_at),
                       say.because(send.at, send.outwaited_at, {copy.leader, say.producer().host}));
  }
  return fmt::format("{}, yet the producer reported {} for it{}", stored,
                     send.error == sim::Name::none ? "a failure" : say.name(send.error),
                     say.because(copy.at, send.answered_at, {copy.leader, say.producer().host}));
}

std::string tell(const HarmNarrator& say) {
  if (say.evidence.call != none) return cause_of_call(say);
  if (say.evidence.of_queue) return cause_in_queue(say);
  const Mechanism how = say.harm.mechanism;
  if (how == Mechanism::never_fetched || how == Mechanism::redelivered || how == Mechanism::fetched_uncommitted)
    return cause_of_fetching(say);
  switch (say.harm.kind) {
    case Metric::lost: return cause_of_loss(say);
    case Metric::dropped:
    case Metric::input_has_output: return cause_of_drop(say);
    case Metric::unnoticed: return cause_of_silence(say);
    case Metric::expired: return cause_of_expiry(say);
    case Metric::ghosts: return cause_of_ghost(say);
    case Metric::duplicated: return cause_of_duplicate(say);
    case Metric::reordered: return cause_of_reordering(say);
    case Metric::stale_keys:
      return say.harm.mechanism == Mechanism::tombstone_missed ? cause_of_breach(say) : cause_of_stale_key(say);
    case Metric::skipped: return cause_of_skip(say);
    case Metric::aborted_reads: return cause_of_aborted_read(say);
    case Metric::reprocessed:
    case Metric::repeated:
    case Metric::clean_handover: return cause_of_repeat(say);
    case Metric::out_of_order: return cause_of_inversion(say);
    case Metric::unprocessed:
    case Metric::stuck: return cause_of_stall(say);
    case Metric::diverged: return cause_of_divergence(say);
    default: return cause_of_breach(say);
  }
}

}  // namespace

std::string cause_of(const Facts& facts, const Harm& harm, const Ruling& ruling) {
  const std::string cause = tell({{facts}, harm});
  return ruling.bug == nullptr ? cause : fmt::format("{} ({})", cause, ruling.bug->id);
}

}  // namespace klamm::check
