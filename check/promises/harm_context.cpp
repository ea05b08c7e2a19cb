#include "check/promises/harm_context.h"

#include <algorithm>

#include "sim/world.h"

namespace klamm::check {
namespace {

// The first moment at which the lack of a rule can have led to this harm. Some rules act on a write as it passes, or
// on a leader as it answers. What the others left in a log or a client can do its harm long after an upgrade.
sim::Instant earliest_effect(const HarmContext& context, protocol::Rule rule) {
  using protocol::Rule;
  const Facts& facts = context.facts;
  const Evidence& evidence = context.harm.evidence;
  sim::Instant sent = evidence.send != none ? facts.sends[evidence.send].at : never;
  for (const CopyId copy : {evidence.copy, evidence.other}) {
    if (copy != none) sent = std::min(sent, facts.sends[facts.copies[copy].send].at);
  }
  if (sent == never) sent = sim::Instant::min();
  switch (rule) {
    case Rule::eligible_leader_replicas:
    case Rule::isr_checks_broker_epoch: return context.harm.kind == Metric::lost ? sent : sim::Instant::min();
    case Rule::transaction_verification:
    case Rule::empty_partition_needs_sequence_zero:
    case Rule::cleaner_stops_at_high_watermark: return sent;
    case Rule::end_offset_waits_for_epoch_start:
      return evidence.term != nullptr ? evidence.term->at : sim::Instant::min();
    default: return sim::Instant::min();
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
