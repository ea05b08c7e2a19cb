// Why a service did not keep its promise to a caller, and what the fetches of a program that prints no ids show.
#include "check/explain/causes/harm_narrator.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

std::string answer_to(const HarmNarrator& say, const Call& call) {
  const std::string name = call.name.text(say.facts.world.names());
  if (call.status == 0) return fmt::format("the call {} ended without an answer at {}", name, say.at(call.ended_at));
  return fmt::format("{} answered {} with {} at {}", say.host(call.server), name, call.status, say.at(call.ended_at));
}

std::string why_never_sent(const HarmNarrator& say, const Call& call) {
  const std::string start = fmt::format("{}, but it was never sent to {}", answer_to(say, call), say.name(call.topic));
  if (!call.records.empty())
    return fmt::format("{}, only to {}{}", start, say.name(say.facts.records[call.records.front()].topic),
                       say.because(say.evidence.fault));
  if (std::ranges::all_of(say.facts.calls.all, [](const Call& each) { return each.records.empty(); })) {
    const bool has_others = std::ranges::count(say.facts.records, call.topic, &Record::topic) > 0;
    if (has_others) return start + ": none of the records there has the id of a call in its value";
  }
  // Trouble that came first may be why it still waited when the process ended.
  const FaultId ending = say.evidence.fault;
  const FaultId trouble =
      say.fault_during(call.at, std::min(say.facts.time_of(ending) - 1us, call.ended_at + 1s), {call.server});
  const bool came_first = trouble != none && (ending == none || trouble < ending);
  return start + (came_first ? say.because(trouble) : "") + say.because(ending);
}

std::string why_never_stored(const HarmNarrator& say, const Call& call) {
  const Send send = say.send();
  const CopyId stored = say.facts.records[send.record].last_copy;
  const sim::HostId sender = say.producer().host;
  const sim::Name error = send.error != sim::Name::none ? send.error : send.retried_for;
  const std::string start = fmt::format("{}; {} sent it to {} at {}", answer_to(say, call), say.host(sender),
                                        say.name(call.topic), say.at(send.at));
  const bool is_aborted = stored != none && say.facts.copies[stored].marker != Marker::not_transactional;
  const std::string fate = is_aborted                 ? ", in a transaction that never committed"
                           : error != sim::Name::none ? ", but it met " + say.name(error) + " and was not stored"
                                                      : ", but it got no acknowledgement and was not stored";
  const FaultId trouble = say.fault_during(send.at, send.at + 1s, {say.leader_at(send.at), sender});
  return start + fate + (trouble != say.evidence.fault ? say.because(trouble) : "") + say.because(say.evidence.fault);
}

std::string why_redelivered(const HarmNarrator& say) {
  const Fetching& fetching = say.group().fetching;
  const Redelivery& again = *std::ranges::find_if(fetching.redeliveries, [&](const Redelivery& each) {
    return each.copy == say.evidence.copy && each.earlier == say.evidence.other;
  });
  if (again.copy != again.earlier) {
    return fmt::format("{} is stored twice, and {} fetched both {} and {}", say.the_record(), say.the_reader(),
                       say.place_of(say.other()), say.place_of(say.copy()));
  }
  const ConsumerFacts& earlier = say.facts.consumers[again.before.by];
  std::string between = say.because(again.before.at, again.at, {earlier.host});
  if (say.facts.time_of(earlier.ending) <= again.at) {
    between = say.because(earlier.ending);
  } else if (const auto& evictions = say.group().disrupted_by(DisruptionKind::session_timeout); !evictions.empty()) {
    const auto eviction = std::ranges::lower_bound(evictions, again.before.at, {}, &Disruption::at);
    if (eviction != evictions.end() && eviction->at <= again.at)
      between = fmt::format("; the group evicted a silent member at {}{}", say.at(eviction->at),
                            say.silence_of_member(say.group(), *eviction));
  }
  return fmt::format(
      "{} fetched {} at {}, and {} fetched it again at {}, as the group's offset had not stayed past it{}",
      say.host(earlier.host), say.the_record(), say.at(again.before.at), say.host(say.consumer().host),
      say.at(again.at), between);
}

std::string why_uncommitted(const HarmNarrator& say) {
  const Fetched fetched = say.group().fetching.copies.get(say.evidence.copy);
  const ConsumerFacts& consumer = say.consumer();
  std::string start =
      fmt::format("{} fetched {} ({}) {}at {}, and no commit has passed it", say.host(consumer.host),
                  say.record(say.copy().record), say.place_of(say.copy()),
                  fetched.times > 1 ? fmt::format("{} times, last ", fetched.times) : "", say.at(fetched.at));
  if (const Disruption* eviction = say.evidence.disruption) {
    return fmt::format("{}; at {} the group evicted a member that had been silent for {}{}", start,
                       say.at(eviction->at), span_text(sim::millis(eviction->amount)),
                       say.silence_of_member(say.group(), *eviction));
  }
  if (consumer.ending != none) return start + say.because(consumer.ending);
  if (say.facts.world.now() - consumer.last_fetch_sent < 1min) return start;
  return start + "; it has not fetched since " + say.at(consumer.last_fetch_sent);
}

}  // namespace

std::string cause_of_call(const HarmNarrator& say) {
  const Call& call = say.facts.calls.all[say.evidence.call];
  switch (say.harm.mechanism) {
    case Mechanism::answered_unsent: return why_never_sent(say, call);
    case Mechanism::answered_unstored: return why_never_stored(say, call);
    case Mechanism::failed_yet_stored:
      return fmt::format("{}, yet it is stored at {}{}", answer_to(say, call), say.place_of(say.copy()),
                         say.because(call.at, call.ended_at, {call.server, call.caller}));
    default: return answer_to(say, call);
  }
}

std::string cause_of_fetching(const HarmNarrator& say) {
  if (say.harm.mechanism == Mechanism::redelivered) return why_redelivered(say);
  if (say.harm.mechanism == Mechanism::fetched_uncommitted) return why_uncommitted(say);
  const Progress& progress = say.group().progress.get(say.evidence.partition);
  const std::string record = fmt::format("{} ({})", say.record(say.copy().record), say.place_of(say.copy()));
  if (say.harm.kind != Metric::skipped)
    return fmt::format("{} has stopped fetching, short of {}", say.the_reader(), record);
  const bool by_commit = progress.committed > say.copy().offset;
  return fmt::format("{} never fetched {}, yet {} offset {}", say.the_reader(), record,
                     by_commit ? "has committed" : "has gone on to",
                     by_commit ? progress.committed : progress.fetches_at);
}

}  // namespace klamm::check
