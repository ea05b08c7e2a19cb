// Why a group finished a record again, or after a later one.
#include "check/explain/causes/harm_narrator.h"

namespace klamm::check {
namespace {

std::string why_disrupted(const HarmNarrator& say, sim::Instant since) {
  const Disruption& event = *say.evidence.disruption;
  const std::string when = say.at(event.at);
  const std::string& host = say.host(event.host);
  switch (say.harm.mechanism) {
    case Mechanism::crash:
    case Mechanism::uncommitted_at_close: {
      const bool awaited_interval = say.harm.mechanism == Mechanism::crash && say.consumer().settings.auto_commit != 0;
      return say.fault(static_cast<FaultId>(event.amount)) + " before it had committed that" +
             (awaited_interval ? ", as auto-commit runs only once an interval" : "");
    }
    case Mechanism::application_stopped:
      return fmt::format("{} stopped on {} at {} before it had committed that", host, say.name(event.detail), when);
    case Mechanism::slow_poll:
    case Mechanism::rebalance_timeout:
      return fmt::format(
          "{} took longer than max.poll.interval.ms ({}) to poll again and lost its place in the group at {}, so it "
          "could not commit",
          say.harm.mechanism == Mechanism::slow_poll ? host : say.name(event.detail),
          span_text(sim::millis(event.amount)), when);
    case Mechanism::session_timeout:
      return fmt::format("a member sent no heartbeat for {} ({}) and was evicted at {}, before it had committed that{}",
                         say.session_setting(say.group(), event), span_text(sim::millis(event.amount)), when,
                         say.silence_of_member(say.group(), event));
    case Mechanism::member_replaced:
      return fmt::format(
          "at {} another process took the place of a member with the same group.instance.id, before that had committed "
          "it",
          when);
    case Mechanism::transaction_aborted:
      return fmt::format(
          "the transaction of {} did not commit at {}, which undid its output and offsets but not the work", host,
          when);
    case Mechanism::commit_failed:
      return fmt::format("a commit of {} failed with {} at {}{}", host, say.name(event.detail), when,
                         say.because(since, event.at, {event.host}));
    case Mechanism::partitions_lost:
      return fmt::format("{} lost its partitions at {} before it had committed that{}", host, when,
                         say.because(since, event.at, {event.host}));
    default:
      return fmt::format("the committed offset of {} went back to {} at {}", say.name(event.detail), event.amount,
                         when);
  }
}

std::string why_repeated(const HarmNarrator& say, sim::Instant since) {
  if (say.evidence.disruption != nullptr) return why_disrupted(say, since);
  switch (say.harm.mechanism) {
    case Mechanism::stored_twice: return "the log has another copy of it at " + say.place_of(say.copy());
    case Mechanism::moved_cluster:
      return fmt::format(
          "the group had it from {} and then from {}, and its offsets in one cluster mean nothing in the other until a "
          "mirror has translated them",
          say.place_of(say.other()), say.place_of(say.copy()));
    case Mechanism::translation_lag: {
      const Translation& last = *say.group().progress.get(say.evidence.partition).translation;
      return fmt::format(
          "the group went on in {} from offset {}, which {} had committed there at {} for the offset {} that it saw "
          "at {}; a translated offset is both late and rounded down",
          say.the_partition(), last.downstream, say.host(last.mirror), say.at(last.at), last.upstream,
          say.at(last.read_at));
    }
    case Mechanism::offsets_expired:
    case Mechanism::offsets_expired_in_live_group:
      return why_offsets_expired(say) + ", so auto.offset.reset=earliest sent it back to the start";
    case Mechanism::never_commits: return "the group commits no offsets";
    case Mechanism::out_of_range:
      return "the broker that it took for the leader did not have its position, so auto.offset.reset=earliest sent it "
             "back to the start";
    case Mechanism::two_readers:
      return "two members of the group read that partition, as assign() does not share it out";
    case Mechanism::revoked_uncommitted:
      return "a cooperative member reads on during a rebalance, and auto-commit does not run again before a partition "
             "is revoked";
    case Mechanism::below_last_commit:
      return "the log had become shorter than its last commit, and librdkafka's auto-commit sends no lower offset";
    case Mechanism::read_again: return "the application went back to an offset before it";
    case Mechanism::position_unchecked:
      return "a commit before a rebalance leaves out a position that the leader has yet to confirm, as after a new "
             "leader epoch or a seek";
    default:
      return "its partition was handed over in a rebalance with a commit that did not cover it, though no member died "
             "or was evicted and no commit failed";
  }
}

std::string why_inverted(const HarmNarrator& say) {
  const std::string apart = fmt::format("they are in {} and {}", say.the_partition(),
                                        say.name(say.facts.partitions[say.other().partition].name));
  const std::string_view rule = ", and Kafka keeps order only within a partition";
  const auto sender_of = [&](const Copy& copy) { return say.name(say.facts.records[copy.record].client); };
  switch (say.harm.mechanism) {
    case Mechanism::detour: return "it came by way of " + say.name(say.partition().topic);
    case Mechanism::stored_out_of_order:
      return say.the_partition() + " holds them in that order" +
             (sender_of(say.copy()) == sender_of(say.other()) ? "" : ", as they came from different producers");
    case Mechanism::finished_out_of_order:
      return "the log holds them in order, but the application finished the later one first";
    case Mechanism::key_moved: return fmt::format("{}, as the topic had gained partitions{}", apart, rule);
    case Mechanism::partitioners_differ:
      return fmt::format("{}, as {} and {} hash the key differently{}", apart, sender_of(say.copy()),
                         sender_of(say.other()), rule);
    case Mechanism::key_spread:
      return fmt::format("{}, as {} does not choose the partition by the key alone{}", apart, sender_of(say.copy()),
                         rule);
    default: return fmt::format("{}{}", apart, rule);
  }
}

}  // namespace

std::string cause_of_repeat(const HarmNarrator& say) {
  const sim::Instant since = say.facts.reading_of(say.group(), say.evidence.record).first_handed_at;
  return fmt::format("{} was read at {} and finished again by {} at {}: {}", say.the_record(), say.at(since),
                     say.host(say.consumer().host), say.at(say.evidence.at), why_repeated(say, since));
}

std::string cause_of_inversion(const HarmNarrator& say) {
  const bool has_key = say.facts.records[say.facts.records[say.evidence.record].origin].key != none;
  return fmt::format("{} finished {} at {}, after the later {}{}: {}", say.host(say.consumer().host), say.the_record(),
                     say.at(say.evidence.at), say.record(say.other().record), has_key ? " of the same key" : "",
                     why_inverted(say));
}

}  // namespace klamm::check
