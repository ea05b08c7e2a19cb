// Why an acknowledged record is gone.
#include "check/explain/causes/harm_narrator.h"

namespace klamm::check {
namespace {

std::string acknowledgement(const HarmNarrator& say) {
  const sim::Instant at = say.send().answered_at;
  const std::string start =
      fmt::format("{} was acked by {} at {}", say.the_record(), say.host(say.copy().leader), say.at(at));
  if (say.producer().settings.acks == 1 && say.copy().readable_at == never)
    return start + ", before the followers had it (acks=1)";
  const Brokers isr = say.partition().isr_at(at);
  return start + (isr.size() == 1 ? " with an ISR of one" : " with the ISR " + Narrator::brokers(isr));
}

// The fault that the leader before had when its term ended.
FaultId ousting(const HarmNarrator& say) {
  for (const Term* next = say.evidence.term; next != say.partition().terms.data(); --next) {
    const sim::HostId leader = (next - 1)->leader;
    if (leader == sim::no_host) continue;
    const FaultId id = say.fault_during(next->at, next->at, {leader});
    return id != none && say.facts.faults[id].host == leader ? id : none;
  }
  return none;
}

// What took the leadership from the one that had the record, who got it, and how the record's last copy went.
std::string succession(const HarmNarrator& say) {
  const Term& term = *say.evidence.term;
  const Copy copy = say.copy();
  std::multimap<sim::Instant, std::string> clauses;
  const auto add_fault = [&](FaultId id, const std::string& more) {
    clauses.emplace(say.facts.faults[id].from, say.fault(id) + more);
  };
  if (const FaultId ousted = ousting(say); ousted != none && ousted != term.damage) add_fault(ousted, "");
  if (term.damage != none)
    add_fault(term.damage,
              term.replicas_failed > 1 ? fmt::format(", one of {} replicas to fail", term.replicas_failed) : "");
  clauses.emplace(term.at, how_elected(say, term));
  for (const Truncation& cut : say.partition().truncations) {
    if (!cut.reason || cut.at < copy.at || copy.offset < cut.from || copy.offset >= cut.to) continue;
    const bool blind = cut.reason == events::TruncationReason::own_high_watermark;
    clauses.emplace(
        cut.at, fmt::format("{} truncated {} of {} at {}{}", say.host(cut.host), Narrator::offsets(cut.from, cut.to),
                            say.the_partition(), say.at(cut.at), blind ? ", to its own high watermark" : ""));
    break;
  }
  std::string text;
  for (const auto& [at, clause] : clauses) text.append("; ").append(clause);
  return text;
}

std::string never_answered_for(const HarmNarrator& say) {
  const Send send = say.send();
  const std::string start =
      fmt::format("{} was reported as written at {}{}", say.the_record(), say.at(send.answered_at),
                  say.harm.mechanism == Mechanism::never_stored ? "" : ", on reaching the socket (acks=0)");
  if (say.evidence.term != nullptr) return start + succession(say);
  if (say.harm.mechanism == Mechanism::never_stored && say.evidence.at != never) {
    return fmt::format(
        "{}, but the leader took it for the retry of a batch that had expired and came late: the producer had begun "
        "its sequence numbers again at {}",
        start, say.at(say.evidence.at));
  }
  return start + (say.evidence.copy == none ? ", but no leader ever stored it" : ", but is in no final log") +
         say.because(send.at, send.answered_at + 1s, {say.leader_at(send.answered_at), say.producer().host});
}

}  // namespace

std::string how_elected(const HarmNarrator& say, const Term& term) {
  const bool unclean = term.election == events::Election::unclean;
  return fmt::format("{} {} at {} with a log that ended at offset {}{}", say.host(term.leader),
                     unclean ? "was elected unclean" : "became leader", say.at(term.at), term.log.end(),
                     unclean && !term.unclean_is_allowed
                         ? ", though unclean.leader.election.enable is false and nobody asked for it"
                         : "");
}

std::string why_wrongly_marked(const HarmNarrator& say) {
  switch (say.harm.mechanism) {
    case Mechanism::late_end: return "a request that ended an earlier transaction arrived late, and ended this one";
    case Mechanism::late_write:
      return "the write arrived only after its transaction had ended, and became part of the next";
    default: return "the partition lacks that transaction's own marker, and a later one's has taken its place";
  }
}

std::string cause_of_loss(const HarmNarrator& say) {
  switch (say.harm.mechanism) {
    case Mechanism::acks_zero:
    case Mechanism::never_stored: return never_answered_for(say);
    case Mechanism::implied_ack:
      return fmt::format(
          "{} never reached the log: the leader did not know its producer and took the later {} as its first, and at "
          "{} librdkafka took that ack for both",
          say.the_record(), say.record(say.other().record), say.at(say.send().answered_at));
    case Mechanism::late_end:
    case Mechanism::late_write:
    case Mechanism::marker_missing:
      return fmt::format(
          "{} was told that the transaction of {} was committed, but an abort marker follows it at {}: {}",
          say.name(say.producer().client), say.the_record(), say.place_of(say.copy()), why_wrongly_marked(say));
    case Mechanism::metadata_lost:
      return fmt::format("{}; {}, and from {} the cluster knew nothing of the topic", acknowledgement(say),
                         say.fault(say.partition().forgotten_by), say.at(say.partition().deleted_at));
    case Mechanism::above_high_watermark:
      return fmt::format("{}; {} is still above the high watermark, which stands at {} with the ISR {}",
                         acknowledgement(say), say.place_of(say.copy()),
                         say.partition().acting_leader()->high_watermark, Narrator::brokers(say.partition().isr));
    case Mechanism::missing_from_disk:
      return fmt::format(
          "{}; {}{} cannot be read from the leader's disk{}", acknowledgement(say), say.place_of(say.copy()),
          say.copy().marker == Marker::committed ? ", or its commit marker," : "", say.because(say.evidence.fault));
    default: return acknowledgement(say) + succession(say);
  }
}

}  // namespace klamm::check
