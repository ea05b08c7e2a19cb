// Why a log holds a record twice or out of its place, or leaves a key with the wrong value.
#include "check/explain/causes/harm_narrator.h"

namespace klamm::check {
namespace {

std::string why_output_twice(const HarmNarrator& say, const Send& first_send) {
  const ProducerFacts& first = say.facts.producers[first_send.producer];
  const ProducerFacts& producer = say.producer();
  const bool is_zombie = first.host != producer.host && say.facts.time_of(first.ending) > say.copy().at;
  const std::string who = is_zombie ? fmt::format("{} and {} both", say.host(first.host), say.host(producer.host))
                                    : say.name(producer.client);
  return fmt::format("{} read the same input{} and wrote its output{}", who, is_zombie ? "" : " again",
                     say.because(std::min(first_send.at, say.send().at), say.copy().at, {producer.host, first.host}));
}

std::string why_stored_twice(const HarmNarrator& say) {
  const Copy first = say.other();
  const Send first_send = say.facts.sends[first.send];
  const ProducerFacts& first_producer = say.facts.producers[first_send.producer];
  const std::string& client = say.name(say.producer().client);
  const std::string because = say.because(first_send.at, say.copy().at, {first.leader, first_producer.host});
  switch (say.harm.mechanism) {
    case Mechanism::retry:
      return fmt::format("the producer met {} and retried{}", say.name(first_send.retried_for), because);
    case Mechanism::idempotence:
      return fmt::format("the producer met {} and retried, and the leader did not know its sequence numbers{}",
                         say.name(first_send.retried_for), because);
    case Mechanism::epoch_bump:
      return fmt::format("the producer bumped its epoch at {} and sent the batch again under new sequence numbers{}",
                         say.at(say.evidence.at), because);
    case Mechanism::input_duplicated: return client + " found its input stored twice";
    case Mechanism::input_read_again:
    case Mechanism::exactly_once: return why_output_twice(say, first_send);
    case Mechanism::restart:
      return (first_producer.ending != none ? say.fault(first_producer.ending) + ", and " : "") +
             "a new producer sent it again";
    default: return fmt::format("{} itself sent it again, which to the producer is a new record{}", client, because);
  }
}

}  // namespace

std::string cause_of_duplicate(const HarmNarrator& say) {
  return fmt::format("{} was stored at {} and again at {} ({}): {}", say.the_record(), say.at(say.other().at),
                     say.at(say.copy().at), say.place_of(say.copy()), why_stored_twice(say));
}

std::string cause_of_reordering(const HarmNarrator& say) {
  const Copy late = say.copy();
  const Send send = say.send();
  const ProducerFacts& producer = say.producer();
  const std::string order = fmt::format("{} is at {}, behind the later {} at offset {}", say.the_record(),
                                        say.place_of(late), say.record(say.other().record), say.other().offset);
  if (say.harm.mechanism == Mechanism::resend)
    return fmt::format("{}: {} itself sent it again at {}", order, say.name(producer.client), say.at(send.at));
  std::string because = say.because(send.at, late.at, {late.leader, producer.host});
  if (send.retried_for != sim::Name::none && because.ends_with(say.name(send.retried_for))) because.clear();
  if (say.harm.mechanism == Mechanism::epoch_bump) {
    return fmt::format("{}: the producer bumped its epoch at {} and sent it again under new sequence numbers{}", order,
                       say.at(say.evidence.at), because);
  }
  if (send.retried_for == sim::Name::none || say.harm.mechanism == Mechanism::late_arrival)
    return fmt::format("{}: its request arrived only at {}{}", order, say.at(late.at), because);
  return fmt::format("{}: its batch met {} and was retried at {}, while later ones went ahead{}{}", order,
                     say.name(send.retried_for), say.at(late.at),
                     producer.is_real
                         ? ""
                         : fmt::format(" (max.in.flight.requests.per.connection={})", producer.settings.max_in_flight),
                     because);
}

std::string cause_of_stale_key(const HarmNarrator& say) {
  const bool is_tombstone = say.facts.sends[say.facts.records[say.evidence.record].acked_send].value_hash == 0;
  const std::string start =
      fmt::format("the last record acked for the key is {}{}", is_tombstone ? "the tombstone " : "", say.the_record());
  if (say.harm.mechanism == Mechanism::lost) return start + ", which is lost";
  const std::string winner = fmt::format("{}, but {} was stored after it, at {}", start, say.record(say.copy().record),
                                         say.place_of(say.copy()));
  if (say.harm.mechanism == Mechanism::ghost) return winner + ", though it was never acked";
  return winner + (say.partition().compacted ? "; compaction keeps the one that is stored last" : "");
}

}  // namespace klamm::check
