// Puts facts into words, for causes and for the story.
#pragma once

#include <initializer_list>
#include <string>

#include "check/history/facts.h"

namespace klamm::check {

struct Narrator {
  const Facts& facts;

  std::string at(sim::Instant moment) const;
  const std::string& name(sim::Name name) const { return facts.text_of(name); }
  const std::string& host(sim::HostId id) const { return name(facts.hosts[id].name); }
  std::string record(RecordId id) const;
  // "offset 7", "offsets 7..12"; `to` is the first beyond them.
  static std::string offsets(int64_t from, int64_t to);
  // "{1, 3}"
  static std::string brokers(Brokers ids);

  // "broker-1 was killed at 90 s"
  std::string fault(FaultId id) const;
  // "; broker-1 was killed at 90 s", or nothing for none.
  std::string because(FaultId id) const { return id == none ? "" : "; " + fault(id); }
  // The fault that best explains trouble in that time: on the first of these hosts that had one, else on any broker or
  // controller. None if there was none.
  FaultId fault_during(sim::Instant from, sim::Instant to, std::initializer_list<sim::HostId> suspects) const;
  // Likewise of that fault, after a note in that time that came before it; or else a note, or nothing.
  std::string because(sim::Instant from, sim::Instant to, std::initializer_list<sim::HostId> suspects) const;

  // "; broker-1 and broker-2 have new addresses, and shop still tries the old ones", if it did so late in the time
  // since then. Else nothing.
  std::string left_behind(sim::HostId client, sim::Instant since) const;

  // The consumer with the client.id that an eviction names; null if there is none.
  const ConsumerFacts* evicted(const GroupFacts& group, const Disruption& eviction) const;
  // The setting that ended its session: the member's own, or under the consumer protocol the group's.
  std::string_view session_setting(const GroupFacts& group, const Disruption& eviction) const;
  // As `because`, for a member that its coordinator evicted.
  std::string silence_of_member(const GroupFacts& group, const Disruption& eviction) const;
  // "shop-2 has the same transactional.id", or that the coordinator timed its transaction out in that time. Else
  // nothing.
  std::string fencing_of(const ProducerFacts& producer, sim::Instant from, sim::Instant to) const;
};

}  // namespace klamm::check
