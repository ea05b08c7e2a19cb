// Puts facts into words, for causes and for the story.
#pragma once

#include <initializer_list>
#include <string>

#include "check/history/facts.h"

namespace klamm::check {

class Narrator {
 public:
  explicit Narrator(const Facts& facts) : facts_(facts) {}

  std::string at(sim::Instant moment) const;
  const std::string& name(sim::Name name) const { return facts_.text_of(name); }
  const std::string& host(sim::HostId id) const { return name(facts_.hosts[id].name); }
  std::string record(RecordId id) const;
  // "offset 7", "offsets 7..12"; `to` is the first beyond them.
  static std::string offsets(int64_t from, int64_t to);
  // "{1, 3}"
  static std::string brokers(Brokers ids);

  // "broker-1 was killed at 90 s"
  std::string fault(FaultId id) const;
  // The fault that best explains trouble in that time: on the first of these hosts that had one, else on any broker or
  // controller. None if there was none.
  FaultId fault_during(sim::Instant from, sim::Instant to, std::initializer_list<sim::HostId> suspects) const;
  // "; broker-1 was killed at 90 s", after a note in that time that came before it; or else a note, or nothing.
  std::string because(sim::Instant from, sim::Instant to, std::initializer_list<sim::HostId> suspects) const;

  // As `because`, for a member that its coordinator evicted.
  std::string silence_of_member(const GroupFacts& group, const Disruption& eviction) const;
  // "shop-2 has the same transactional.id", or that the coordinator timed its transaction out in that time. Else
  // nothing.
  std::string fencing_of(const ProducerFacts& producer, sim::Instant from, sim::Instant to) const;

 private:
  const Facts& facts_;
};

}  // namespace klamm::check
