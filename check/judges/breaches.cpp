// Hands on the invariants that failed as the world ran.
#include "check/judges/judges.h"

namespace klamm::check {

void judge_breaches(const JudgeContext& judging) {
  const Facts& facts = judging.facts;
  for (const Breach& breach : facts.breaches) {
    Evidence evidence{.partition = breach.partition,
                      .group = breach.group,
                      .consumer = breach.consumer,
                      .host = breach.host,
                      .at = breach.at,
                      .breach = &breach};
    Scopes scopes;
    sim::Name subject = breach.subject;
    if (breach.partition != none) {
      const PartitionFacts& partition = facts.partitions[breach.partition];
      if (breach.term != none) evidence.term = &partition.terms[breach.term];
      if (breach.invariant == Metric::acked_commit_survives) {
        evidence.term = partition.first_without(Offset::of(breach.found), Epoch::of(breach.epoch), never, breach.at);
      } else {
        scopes = judging.scopes_in(breach.partition);
        subject = partition.name;
      }
    }
    if (breach.group != none) {
      const GroupFacts& group = facts.groups[breach.group];
      if (!group.clients.empty()) scopes.client = group.clients.front();
      if (subject == sim::Name::none) subject = group.name;
    }
    judging.findings.add({breach.invariant, Mechanism::invariant, evidence}, scopes, {facts.text_of(subject)});
  }
}

}  // namespace klamm::check
