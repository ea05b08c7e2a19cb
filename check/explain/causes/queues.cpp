// Why a share group got past a record, finished it again or out of turn, or is not being served.
#include "check/history/queues.h"

#include "check/explain/causes/harm_narrator.h"
#include "sim/text/words.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

const QueueFacts& queue_in(const HarmNarrator& say) { return say.facts.queue_of(say.group()); }
const Handout& handout_in(const HarmNarrator& say) { return queue_in(say).handouts[say.evidence.handout]; }

// How many records the same response brought.
int64_t acquired_with(const QueueFacts& queue, const Handout& handout) {
  return std::ranges::count_if(
      queue.handouts, [&](const Handout& each) { return each.at == handout.at && each.member == handout.member; });
}

std::string how_it_returned(const HarmNarrator& say, const Handout& held) {
  const QueueFacts& queue = queue_in(say);
  const std::string& holder = say.host(held.holder);
  const sim::Instant end = held.later != none ? queue.handouts[held.later].at : say.facts.world.now();
  switch (why_returned(say.facts, queue, held)) {
    case Mechanism::lock_expired: {
      const int64_t others = acquired_with(queue, held) - 1;
      return fmt::format(
          "{} acquired it at {}{}, and had not acknowledged it when the lock ran out {} later "
          "(share.record.lock.duration.ms){}",
          holder, say.at(held.at), others > 0 ? " with " + counted(others, "other record") : "",
          span_text(held.unlocked_by - held.at), say.because(held.at, held.unlocked_by, {held.holder, held.broker}));
    }
    case Mechanism::released: return fmt::format("{} released it at {}", holder, say.at(held.acknowledged_at));
    case Mechanism::crash: return say.fault(end_of_holder(say.facts, queue, held)) + " before it had acknowledged it";
    case Mechanism::leader_changed:
      return fmt::format("its lock went with the leadership of {}, and no other broker takes the acknowledgement{}",
                         say.host(held.broker), say.because(held.at, end, {held.broker}));
    case Mechanism::offset_moved: return "an administrator reset the group's offsets at " + say.at(queue.last_reset_at);
    case Mechanism::state_lost:
      return fmt::format("{} had confirmed its acknowledgement at {}, but __share_group_state did not keep that{}",
                         say.host(held.broker), say.at(held.confirmed_at), say.because(held.confirmed_at, end, {}));
    default: break;
  }
  const std::string because = say.because(held.at, end, {held.holder, held.broker});
  if (held.refused_with != protocol::ErrorCode::none)
    return fmt::format("the acknowledgement of {} failed with {}{}", holder, protocol::error_name(held.refused_with),
                       because);
  if (held.acknowledged) return fmt::format("the acknowledgement of {} went unanswered{}", holder, because);
  return fmt::format("the share session of {} ended before it had acknowledged it, which releases its records{}",
                     holder, because);
}

std::string failure_of(const HarmNarrator& say) {
  const Reading reading = say.facts.reading_of(say.group(), say.evidence.record);
  if (reading.failed_at == never) return "";
  if (reading.undecodable) return ", which it could not deserialise";
  const bool is_bystander = reading.failed_with != none && reading.failed_with != say.evidence.record;
  return is_bystander ? fmt::format(", whose batch had failed on {}", say.record(reading.failed_with))
                      : ", on which it had failed";
}

std::string at_the_limit(const HarmNarrator& say) {
  const QueueFacts& queue = queue_in(say);
  const std::string start =
      fmt::format("{} was archived unfinished after {} deliveries (group.share.delivery.count.limit)", say.the_record(),
                  queue.limit);
  if (say.evidence.handout == none || handout_in(say).count < queue.limit) {
    return start + ", of which some went to fetches whose responses were lost" +
           say.because(say.copy().readable_at, say.facts.world.now(), {});
  }
  return fmt::format(
      "{}; the last time, {}{}", start, how_it_returned(say, handout_in(say)),
      say.facts.reading_of(say.group(), say.evidence.record).undecodable ? ", as it could not deserialise it" : "");
}

std::string why_passed(const HarmNarrator& say) {
  const QueueFacts& queue = queue_in(say);
  const Copy copy = say.copy();
  const std::string name = say.the_record();
  const std::string& client = say.the_reader();
  const std::string readable =
      fmt::format("{} was readable at {} from {}", name, say.place_of(copy), say.at(copy.readable_at));
  switch (say.harm.mechanism) {
    case Mechanism::delivery_limit: return at_the_limit(say);
    case Mechanism::rejected:
      return fmt::format("at {} {} rejected {}{}; a rejected record is archived, and Kafka keeps no dead letter of it",
                         say.at(handout_in(say).acknowledged_at), say.host(handout_in(say).holder), name,
                         failure_of(say));
    case Mechanism::accepted_unfinished:
      return fmt::format(
          "at {} {} accepted {}{} without having finished it, and an accepted record never comes again{}",
          say.at(handout_in(say).acknowledged_at), say.host(handout_in(say).holder), name,
          failure_of(say).empty() ? "" : failure_of(say) + ",",
          say.evidence.consumer != none ? say.because(say.consumer().ending) : "");
    case Mechanism::started_at_end:
      return fmt::format(
          "{}, before {} had acknowledged anything there, and by share.auto.offset.reset a share group "
          "starts at the end",
          readable, client);
    case Mechanism::removed_unread: {
      const Removal& removal = *say.partition().removal_of(copy.offset);
      return fmt::format("{} removed {} at {}, before {} had finished it", remover_of(removal), name,
                         say.at(removal.at), client);
    }
    case Mechanism::lost_unread: return fmt::format("{}, and was lost before {} had finished it", readable, client);
    case Mechanism::offset_moved:
      return fmt::format("an administrator moved the offsets of {} at {}, past {}", client, say.at(queue.last_reset_at),
                         name);
    case Mechanism::offset_reused:
      return fmt::format(
          "{} became leader at {} without the offsets from {} on, and gave offset {} to {}; a share group "
          "keeps its state by offset alone, and {} had got past that one",
          say.host(say.evidence.term->leader), say.at(say.evidence.term->at), say.evidence.term->cut_from, copy.offset,
          name, client);
    default:
      return fmt::format("{}, yet its leader has nothing more for {}{}", readable, client,
                         say.because(copy.readable_at, say.facts.world.now(), {}));
  }
}

std::string why_not_served(const HarmNarrator& say) {
  const QueuePartition& partition = queue_in(say).partitions.get(say.evidence.partition);
  const std::string next = fmt::format("{} ({})", say.record(say.copy().record), say.place_of(say.copy()));
  if (partition.last_asked_at == never) {
    const bool has_coordinator = say.group().offsets_partition != sim::Name::none;
    return fmt::format("no member of {} has fetched from {}{}; next is {}", say.the_reader(), say.the_partition(),
                       has_coordinator ? ", which is assigned only once its state is in __share_group_state"
                                       : ", and no coordinator has admitted any",
                       next);
  }
  if (say.facts.world.now() - partition.last_asked_at > 1min)
    return fmt::format("no member of {} has fetched from {} since {}; next is {}", say.the_reader(),
                       say.the_partition(), say.at(partition.last_asked_at), next);
  const bool fails =
      partition.last_error != protocol::ErrorCode::none && partition.last_error_at >= partition.last_asked_at;
  return fmt::format(
      "{} keeps asking for {}, and is {}", say.the_reader(), next,
      fails ? fmt::format("refused with {}", protocol::error_name(partition.last_error)) : "given nothing");
}

}  // namespace

std::string cause_in_queue(const HarmNarrator& say) {
  switch (say.harm.kind) {
    case Metric::skipped: return why_passed(say);
    case Metric::unprocessed:
    case Metric::stuck: return why_not_served(say);
    case Metric::out_of_order:
      return fmt::format(
          "{} finished {} at {}, after the later {}: a share group keeps no order, as its members take "
          "records side by side, and one that comes back waits behind newer ones",
          say.host(say.consumer().host), say.the_record(), say.at(say.evidence.at), say.record(say.other().record));
    default: break;
  }
  const std::string start =
      fmt::format("{} was {} {} at {}: ", say.the_record(),
                  is_judged_by_acknowledgements(say.facts, say.group()) ? "perhaps finished, and given again to"
                                                                        : "finished again by",
                  say.host(say.consumer().host), say.at(say.evidence.at));
  if (say.harm.mechanism == Mechanism::stored_twice)
    return start + "the log has another copy of it at " + say.place_of(say.copy());
  return start + how_it_returned(say, handout_in(say));
}

std::string breach_in_queue(const HarmNarrator& say, const Breach& breach) {
  const Handout& held = queue_in(say).handouts[breach.handout];
  const std::string start = fmt::format("handed out {} ({}) to {}", say.record(say.facts.copies[held.copy].record),
                                        say.place_of(say.facts.copies[held.copy]), say.name(say.group().name));
  if (breach.invariant == Metric::deliveries_are_limited)
    return fmt::format("{} with the delivery count {}, though the limit is {}", start, held.count, breach.required);
  if (breach.invariant == Metric::one_holder_per_record)
    return fmt::format("{} again, while {} held its lock", start, say.host(held.holder));
  return fmt::format("{} again, though {} had confirmed its acknowledgement at {}", start, say.host(held.broker),
                     say.at(held.confirmed_at));
}

}  // namespace klamm::check
