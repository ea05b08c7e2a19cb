#include "check/promises/harm_context.h"

#include "sim/world.h"

namespace klamm::check {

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
  // What a missing rule has left in a log or a client can do its harm long after an upgrade. But eligible leader
  // replicas guard every record that is sent once they are on.
  Reach reach{.until = location.at};
  if (rule == protocol::Rule::eligible_leader_replicas && harm.kind == Metric::lost && harm.evidence.send != none)
    reach.since = facts.sends[harm.evidence.send].at;
  if (facts.has_rule(rule, cluster(), client, reach)) return {};
  return {facts.promises(rule, cluster(), client, reach) ? Waiver::none : Waiver::known_bug, rule};
}

}  // namespace klamm::check
