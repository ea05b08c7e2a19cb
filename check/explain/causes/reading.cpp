// Why a group passed over a record, or was handed an aborted one.
#include "check/explain/causes/harm_narrator.h"

namespace klamm::check {
namespace {

using events::CommitMode;

std::string went_on(const HarmNarrator& say) {
  const Jump& jump = *say.evidence.jump;
  return fmt::format("{} went to offset {} of {} at {}", say.host(say.facts.consumers[jump.consumer].host), jump.to,
                     say.the_partition(), say.at(jump.at));
}

std::string was_readable(const HarmNarrator& say) {
  return fmt::format("{} was readable at {} from {}", say.the_record(), say.place_of(say.copy()),
                     say.at(say.copy().readable_at));
}

std::string committed_too_soon(const HarmNarrator& say, const Reading& reading) {
  const ConsumerFacts& consumer = say.consumer();
  const std::optional<CommitMode> mode = say.facts.hosts[consumer.host].commit;
  const std::string_view how = mode == CommitMode::queued   ? "it was committed while it waited in the workers' queue"
                               : mode == CommitMode::before ? "it was committed before the work"
                               : consumer.settings.auto_commit != 0 ? "auto-commit covered it, finished or not"
                                                                    : "a commit covered it before it was finished";
  return fmt::format("{} was handed to {} at {}, and {}{}", say.the_record(), say.host(consumer.host),
                     say.at(reading.first_handed_at), how, say.because(consumer.ending));
}

std::string rest_of_batch(const HarmNarrator& say, const Reading& reading) {
  if (reading.failed_with == none || reading.undecodable) return "";
  return " past its whole batch" +
         (reading.failed_with != say.evidence.record ? ", which also held " + say.the_record() : "");
}

std::string removed_too_soon(const HarmNarrator& say) {
  const Copy copy = say.copy();
  const Removal& removal = *say.partition().removal_of(copy.offset);
  const bool was_born_old =
      removal.reason == events::LogStartReason::retention_time && removal.at - copy.at < sim::millis(removal.limit) / 2;
  return fmt::format(
      "{} removed {} at {}, before {} had read it{}{}", remover_of(removal), say.the_record(), say.at(removal.at),
      say.the_reader(),
      was_born_old
          ? fmt::format(
                ": it was stored at {}, but by its timestamp or the broker's clock it was older than retention.ms",
                say.at(copy.at))
          : "",
      say.evidence.jump != nullptr ? "; " + went_on(say) : "");
}

}  // namespace

std::string_view remover_of(const Removal& removal) {
  if (removal.reason == events::LogStartReason::tiering_off) return "turning tiered storage off";
  return removal.is_on_request() ? "DeleteRecords" : "retention";
}

std::string why_offsets_expired(const HarmNarrator& say) {
  const Expiry& expiry = say.group().progress.get(say.evidence.partition).expiry;
  return fmt::format("the offsets of {} expired at {}, {} after {} (offsets.retention.minutes)",
                     say.name(say.group().name), say.at(expiry.at), span_text(sim::millis(expiry.retention_ms)),
                     expiry.had_members ? "their last commit, though the group was running" : "it was last active");
}

std::string cause_of_skip(const HarmNarrator& say) {
  const std::string name = say.the_record();
  const std::string& client = say.the_reader();
  const Copy copy = say.copy();
  const Reading reading = say.facts.reading_of(say.group(), copy.record);
  const Term* term = say.evidence.term;
  switch (say.harm.mechanism) {
    case Mechanism::error_swallowed:
      return fmt::format(
          "{} failed on {} at {}{} and went on{}; poll() does not return a record again, and the next {} covered it",
          say.host(say.consumer().host), reading.failed_with != none ? say.record(reading.failed_with) : name,
          say.at(reading.failed_at), reading.failures > 0 ? fmt::format(" ({} attempts)", reading.failures + 1) : "",
          rest_of_batch(say, reading), say.consumer().settings.auto_commit != 0 ? "auto-commit" : "commit");
    case Mechanism::not_reported:
      return fmt::format("{} went past {} at {}, and never reported it as processed", client, name, say.place_of(copy));
    case Mechanism::committed_unfinished: return committed_too_soon(say, reading);
    case Mechanism::removed_unread: return removed_too_soon(say);
    case Mechanism::offsets_expired:
    case Mechanism::offsets_expired_in_live_group:
      return fmt::format("{}; by auto.offset.reset=latest, {}, past {}", why_offsets_expired(say), went_on(say), name);
    case Mechanism::started_at_end:
    case Mechanism::out_of_range:
      return fmt::format("{} {}, so by auto.offset.reset=latest {}, past {}", client,
                         say.harm.mechanism == Mechanism::started_at_end
                             ? "had no committed offset"
                             : "asked for an offset that the broker did not have",
                         went_on(say), name);
    case Mechanism::offset_moved:
      if (say.evidence.jump == nullptr) {
        return fmt::format("the committed offset of {} was moved to {}, past {} at {}", client,
                           say.group().progress.get(copy.partition).committed, name, say.place_of(copy));
      }
      return fmt::format(
          "{}, {}, past {}", went_on(say),
          say.evidence.jump->source == events::PositionSource::committed ? "its committed offset" : "by a seek", name);
    case Mechanism::topic_recreated:
      return fmt::format(
          "{} was deleted at {} and made again; {} went on from a position that belongs to the deleted topic, past {} "
          "at {}",
          say.name(say.partition().topic), say.at(say.evidence.at), client, name, say.place_of(copy));
    case Mechanism::lost_unread: return fmt::format("{}, and was lost before {} came to it", was_readable(say), client);
    case Mechanism::late_fetch:
      return fmt::format(
          "{}; after {} had become leader at {}, {} took a late answer from the old leader, with another record at "
          "that offset",
          was_readable(say), say.host(term->leader), say.at(term->at), client);
    case Mechanism::came_back:
      return fmt::format(
          "{}; {} became leader at {} without it, and {} read other records at those offsets before a later leader "
          "brought it back",
          was_readable(say), say.host(term->leader), say.at(term->at), client);
    case Mechanism::missed_truncation:
      return fmt::format(
          "{} became leader at {} without the offsets from {} on, below the position of {}; the log grew past that "
          "position again, so the consumer noticed nothing and never saw {} at offset {}",
          say.host(term->leader), say.at(term->at), term->cut_from, client, name, copy.offset);
    default:
      return fmt::format("{}, yet {} read past it without being handed it{}", was_readable(say), client,
                         reading.handed_to != none ? " again" : "");
  }
}

std::string cause_of_aborted_read(const HarmNarrator& say) {
  const std::string start = fmt::format("{} was handed {} ({}), whose transaction was aborted",
                                        say.host(say.consumer().host), say.the_record(), say.place_of(say.copy()));
  if (say.harm.mechanism == Mechanism::read_uncommitted)
    return start + ": an abort leaves the records in the log, and " + (say.group().is_queue ? "share." : "") +
           "isolation.level is read_uncommitted";
  if (say.harm.mechanism == Mechanism::abort_ignored) return start + ", though it reads with read_committed";
  return start + " as far as its producer was told, yet no abort marker follows it: " + why_wrongly_marked(say);
}

}  // namespace klamm::check
