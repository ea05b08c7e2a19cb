// Why a record never reached a log, or an input never got its output.
#include "check/explain/causes/harm_narrator.h"
#include "check/explain/measure_query.h"

namespace klamm::check {
namespace {

std::string sent(const HarmNarrator& say) {
  return fmt::format("{}, sent at {},", say.the_record(), say.at(say.send().at));
}

std::string trouble_meanwhile(const HarmNarrator& say) {
  const Send send = say.send();
  return say.because(send.at, send.answered_at, {say.leader_at(send.at), say.producer().host});
}

std::string expired_in_producer(const HarmNarrator& say) {
  const Send send = say.send();
  const events::ProducerStarted& settings = say.producer().settings;
  const std::string when = say.at(send.answered_at);
  const std::string last_error =
      send.retried_for == sim::Name::none ? "" : " after an attempt met " + say.name(send.retried_for);
  for (const PartitionId id : say.facts.destinations_of(send)) {
    const PartitionFacts& partition = say.facts.partitions[id];
    if (say.name(send.retried_for) == "NOT_ENOUGH_REPLICAS" && partition.min_isr > std::ssize(partition.assigned)) {
      return fmt::format("{} expired at {}{}: min.insync.replicas is {}, and {} has only {}", sent(say), when,
                         last_error, partition.min_isr, say.name(partition.name),
                         counted(std::ssize(partition.assigned), "replica"));
    }
    if (const auto why = explain_missing_election(say.facts, partition, send.at, send.answered_at))
      return fmt::format("{} expired at {}{}", sent(say), when, *why);
  }
  if (settings.delivery_timeout_ms >= 0) {
    return fmt::format(
        "{} expired at {}{}: {} is {}{}", sent(say), when, last_error,
        say.facts.hosts[say.producer().host].is_librdkafka() ? "message.timeout.ms" : "delivery.timeout.ms",
        span_text(sim::millis(settings.delivery_timeout_ms)), trouble_meanwhile(say));
  }
  return fmt::format(
      "{} expired in the producer's queue at {}{}: before 2.1 a queued batch fails after "
      "request.timeout.ms ({}), whatever retries are left{}",
      sent(say), when, last_error, span_text(sim::millis(settings.request_timeout_ms)), trouble_meanwhile(say));
}

std::string ended_with_producer(const HarmNarrator& say) {
  const FaultKind kind = say.facts.faults[say.producer().ending].kind;
  const bool is_transmitted = say.send().transmissions > 0;
  const bool left_by_itself = say.producer().is_real && kind != FaultKind::killed && kind != FaultKind::powered_off;
  const std::string_view state = left_by_itself
                                     ? (is_transmitted ? "had no acknowledgement" : "was in no request yet")
                                     : (is_transmitted ? "was still unanswered" : "was still in the producer's buffer");
  const std::string& met = say.name(say.send().retried_for);
  const FaultId dead_end =
      say.facts.dead_end_of(say.producer().host, say.send().at, say.facts.time_of(say.producer().ending));
  return fmt::format("{} {} when {}{}{}", sent(say), state, say.fault(say.producer().ending),
                     met.empty() ? "" : "; an attempt had met " + met, say.because(dead_end));
}

// A send may be refused for a fencing that came before it.
std::string fencing_until(const HarmNarrator& say, sim::Instant end) {
  const Send send = say.send();
  const sim::Instant since = is_fencing(say.name(send.error)) ? say.producer().started_at : send.at;
  const std::string fencing = say.producer().transactional() ? say.fencing_of(say.producer(), since, end) : "";
  return fencing.empty() ? "" : ": " + fencing;
}

std::string never_committed(const HarmNarrator& say) {
  const Send send = say.send();
  const CopyId stored = say.facts.records[send.record].last_copy;
  const sim::Instant ended_at = stored != none ? say.facts.copies[stored].marked_at : send.answered_at;
  return fmt::format("{} was part of a transaction that never committed{}{}{}", sent(say),
                     send.error == sim::Name::none ? "" : " (" + say.name(send.error) + ")",
                     fencing_until(say, ended_at), say.because(send.at, ended_at, {say.producer().host}));
}

std::string without_output(const HarmNarrator& say) {
  const Copy input = say.copy();
  const std::string start = fmt::format(
      "no committed transaction holds the output for {}, yet the committed offset of {} has passed its input at {}",
      say.the_record(), say.name(say.producer().client), say.place_of(input));
  if (say.facts.reading_of(say.group(), input.record).deduplicated)
    return start + ": the abort undid the output, and the application then took the input for done";
  const bool was_moved = input.offset < say.group().progress.get(input.partition).moved_to;
  return start + (was_moved ? ": it was moved there outside the transaction"
                            : ", though only the same transaction could take it there");
}

}  // namespace

std::string cause_of_drop(const HarmNarrator& say) {
  if (say.evidence.group != none) return without_output(say);
  const Send send = say.send();
  const auto failed_at = [&] { return say.at(send.answered_at); };
  const std::string& retried_for = say.name(send.retried_for);
  switch (say.harm.mechanism) {
    case Mechanism::never_transmitted: return "no request ever carried " + say.the_record();
    case Mechanism::given_up:
      return fmt::format("{} was given up after {}{}{}", sent(say), counted(send.transmissions, "attempt"),
                         retried_for.empty() ? "" : ", one of which met " + retried_for, trouble_meanwhile(say));
    case Mechanism::producer_ended: return ended_with_producer(say);
    case Mechanism::unanswered:
      if (retried_for == "MESSAGE_TOO_LARGE") {
        return fmt::format(
            "{} is in a batch that was refused as MESSAGE_TOO_LARGE and split {} times, each time into "
            "pieces of batch.size, which is still too large",
            sent(say), send.transmissions);
      }
      return fmt::format("{} still has no answer at the end, after {}{}", sent(say),
                         counted(send.transmissions, "attempt"),
                         retried_for.empty() ? "" : "; the last met " + retried_for);
    case Mechanism::disk_full:
      return fmt::format("{} found no leader and failed at {}: {}", sent(say), failed_at(), why_disk_full(say));
    case Mechanism::first_batch_overtaken:
      return fmt::format(
          "{} was overtaken by a later batch that the leader accepted as the producer's first, so every "
          "retry met OUT_OF_ORDER_SEQUENCE_NUMBER until it expired at {}",
          sent(say), failed_at());
    case Mechanism::batch_too_large:
      return fmt::format("{} was in a batch that the leader refused as MESSAGE_TOO_LARGE{}, and failed at {}",
                         sent(say), send.transmissions > 1 ? fmt::format(" {} times", send.transmissions) : "",
                         failed_at());
    case Mechanism::expired: return expired_in_producer(say);
    case Mechanism::not_serialised:
      return fmt::format("{} failed in the serializer at {}: the registry refused its schema, or did not answer",
                         sent(say), failed_at());
    case Mechanism::refused: {
      const int64_t retries = say.producer().settings.retries;
      return fmt::format("{} failed with {} at {}{}{}{}", sent(say), say.name(send.error), failed_at(),
                         is_fencing(say.name(send.error)) ? fencing_until(say, send.answered_at) : "",
                         send.transmissions > retries ? fmt::format(", with no retry left (retries={})", retries) : "",
                         trouble_meanwhile(say));
    }
    case Mechanism::no_metadata:
      return fmt::format("send() waited {} for the metadata of {} and gave up on {} at {}{}",
                         span_text(send.answered_at - send.at), say.name(say.facts.records[send.record].topic),
                         say.the_record(), failed_at(), trouble_meanwhile(say));
    case Mechanism::buffer_full:
      return fmt::format("{} found the producer's buffer full and was refused at {}{}", sent(say), failed_at(),
                         trouble_meanwhile(say));
    case Mechanism::record_too_large:
      return fmt::format("{} is larger than the producer allows, and never left it", sent(say));
    case Mechanism::producer_closed:
      return fmt::format("{} was still waiting when the producer was closed at {}{}", sent(say), failed_at(),
                         trouble_meanwhile(say));
    default: return never_committed(say);
  }
}

}  // namespace klamm::check
