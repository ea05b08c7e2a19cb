#include "check/promises/harm_context.h"

#include <algorithm>

#include "check/history/rules_in_force.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

constexpr sim::Instant any_time = sim::Instant::min();

// The earliest of the times that `time_of` gives for the sends that the harm is about.
sim::Instant earliest_of_sends(const HarmContext& context, const auto& time_of) {
  const Facts& facts = context.facts;
  const Evidence& evidence = context.harm.evidence;
  sim::Instant earliest = evidence.send != none ? time_of(facts.sends[evidence.send]) : never;
  for (const CopyId copy : {evidence.copy, evidence.other}) {
    if (copy != none) earliest = std::min(earliest, time_of(facts.sends[facts.copies[copy].send]));
  }
  return earliest == never ? any_time : earliest;
}

// A member that is not fenced repeats only inputs that had been handed out by then.
sim::Instant input_first_handed(const HarmContext& context, const Send& output) {
  if (output.input == none || context.harm.evidence.group == none) return any_time;
  const Copy input = context.facts.copies[output.input];
  // A real client tells of its reading only afterwards.
  if (context.facts.producers[output.producer].is_real) return input.at;
  return context.facts.reading_of(context.group(), input.record).first_handed_at;
}

// The first moment at which the lack of a rule can have led to this harm.
sim::Instant earliest_effect(const HarmContext& context, protocol::Rule rule) {
  using protocol::Rule;
  const Facts& facts = context.facts;
  const Evidence& evidence = context.harm.evidence;
  const auto sent = [&] { return earliest_of_sends(context, [](const Send& send) { return send.at; }); };
  switch (rule) {
    case Rule::eligible_leader_replicas:
    case Rule::isr_checks_broker_epoch: return context.harm.kind == Metric::lost ? sent() : any_time;
    case Rule::transaction_verification:
    case Rule::empty_partition_needs_sequence_zero:
    case Rule::cleaner_stops_at_high_watermark: return sent();
    case Rule::end_offset_waits_for_epoch_start: return evidence.term != nullptr ? evidence.term->at : any_time;
    // A producer may keep the version that it started with for as long as it runs.
    case Rule::epoch_bump_per_transaction:
      return earliest_of_sends(
          context, [&](const Send& send) { return levels_known_at(facts, facts.producers[send.producer].started_at); });
    case Rule::generation_fences_transactional_commit:
      if (evidence.breach != nullptr) return evidence.breach->at;
      return earliest_of_sends(context, [&](const Send& send) { return input_first_handed(context, send); });
    case Rule::consumer_detects_truncation:
      return reach_of_cut_position(facts, context.partition(), context.location.offset).since;
    // An old broker writes the time of expiry into the commit, and a new one keeps to that.
    case Rule::offsets_age_from_empty_group:
      return context.group().progress.get(context.location.partition).expiry.committed_since;
    // What the others left in a log can do its harm at any later time.
    default: return any_time;
  }
}

}  // namespace

HarmContext::HarmContext(const Facts& known, const Harm& found) : facts(known), harm(found) {
  const Evidence& evidence = harm.evidence;
  location = {.partition = evidence.partition, .at = std::min(evidence.at, facts.world.now())};
  if (const Breach* breach = evidence.breach) {
    const bool has_gone_back = harm.kind == Metric::end_offset_monotonic || harm.kind == Metric::poll_follows_position;
    location = {breach->partition,
                Offset::of(has_gone_back ? std::max(breach->found, breach->required) : breach->found), breach->at};
  } else if (evidence.copy != none) {
    const Copy& copy = facts.copies[evidence.copy];
    location = {copy.partition, copy.offset, location.at};
  } else if (evidence.offset >= 0) {
    location.offset = evidence.offset;
  }
}

sim::Name HarmContext::cluster() const {
  if (location.partition != none) return partition().cluster;
  const Breach* breach = harm.evidence.breach;
  if (breach == nullptr) return {};
  return breach->group == none ? breach->subject : facts.hosts[breach->host].cluster;
}

Excuse HarmContext::bug(protocol::Rule rule, sim::HostId client) const {
  const Reach reach{.since = earliest_effect(*this, rule), .until = location.at};
  if (facts.has_rule(rule, cluster(), client, reach)) return {};
  return {facts.promises(rule, cluster(), client, reach) ? Waiver::none : Waiver::known_bug, rule};
}

}  // namespace klamm::check
