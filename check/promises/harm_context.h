// A harm as the table of promises sees it: where and when it is, and whose.
#pragma once

#include <initializer_list>

#include "check/harm.h"
#include "check/history/facts.h"
#include "check/promises/promises.h"

namespace klamm::check {

// What every waiver is bounded by.
struct Location {
  PartitionId partition = none;
  Offset offset = INT64_MAX;  // where none is known
  sim::Instant at;            // the latest that the harm can have come about
};

// Empty if the waiver does not apply. With only a rule, a bug acted that the release itself does not have.
struct Excuse {
  Waiver waiver = Waiver::none;
  std::optional<protocol::Rule> rule{};

  explicit operator bool() const { return waiver != Waiver::none; }
};

struct HarmContext {
  HarmContext(const Facts& known, const Harm& found);

  bool is_by(std::initializer_list<Mechanism> mechanisms) const {
    return std::ranges::count(mechanisms, harm.mechanism) > 0;
  }
  const PartitionFacts& partition() const { return facts.partitions[location.partition]; }
  sim::Name cluster() const;
  const GroupFacts& group() const { return facts.groups[harm.evidence.group]; }
  const ProducerFacts& producer() const { return facts.producers[harm.evidence.producer]; }
  // Of the evidence's other copy.
  const ProducerFacts& first_producer() const {
    return facts.producers[facts.sends[facts.copies[harm.evidence.other].send].producer];
  }
  // For a rule that has acted, if the cluster or that client lacks it.
  Excuse bug(protocol::Rule rule, sim::HostId client = sim::no_host) const;

  const Facts& facts;
  const Harm& harm;
  Location location;
};

}  // namespace klamm::check
