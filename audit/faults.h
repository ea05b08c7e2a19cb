// The battery of faults, each as the steps of a scenario for whatever setup it is tried on.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "audit/setup.h"

namespace klamm::audit {

inline constexpr sim::Duration consumer_absence = std::chrono::days{3};
inline constexpr sim::Duration longest_outage = std::chrono::hours{1};

struct Script {
  std::vector<std::string> steps;  // YAML, as are `consumer_keys`
  sim::Duration sending{};         // for how long the producer sends
  sim::Duration every = std::chrono::milliseconds{100};
  bool has_consumer = true;
  std::string consumer_keys;
};

struct BatteryFault {
  // A fault of a client is tried only on one that the files describe.
  enum class Needs : uint8_t { nothing, followers, producer, consumer };

  std::string_view name;   // "leader-kill"
  std::string_view title;  // "the leader is killed"
  bool is_single;          // only these can fail the audit
  Needs needs;
  Script (*script)(const Setup& setup, sim::Duration outage, std::string_view verb);
  std::string_view verb;  // for a script that several faults share

  [[nodiscard]] bool applies_to(const Setup& setup) const;
  // A fault of a client need not be played again for another topic.
  [[nodiscard]] bool is_alike_for(const Setup& one, const Setup& other) const;
};

// The first is no fault at all. The last is an outage of the whole cluster, of which the audit varies the length.
[[nodiscard]] std::span<const BatteryFault> battery();

// The topic's name in a scenario, where it must be valid and differ from the hosts'.
[[nodiscard]] std::string topic_name(const Setup& setup);

}  // namespace klamm::audit
