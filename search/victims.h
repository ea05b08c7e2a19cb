// Whom a scenario's random faults may hit: its `targets`, spelt out as single hosts and roles.
#pragma once

#include <vector>

#include "scenarios/model/scenario.h"

namespace klamm::search {

struct Victim {
  enum class Kind : uint8_t { broker, controller, client, object_store, rack };

  scenarios::Target target;
  Kind kind;
  const scenarios::ClusterSpec* cluster;
  bool is_real = false;  // a client under `serve`, of which only the connections can be hit
};

struct PlannedPartition {
  scenarios::PartitionName name;
  int32_t replicas;
};

struct Victims {
  // The scenario must have `faults:`, and outlive this.
  explicit Victims(const scenarios::Scenario& scenario);

  std::vector<Victim> all;
  std::vector<Victim> brokers;
  // Whether `targets` takes in every broker, so that a fault may go to whichever one a moment happened on.
  bool any_broker = false;
  // The first few of each declared topic.
  std::vector<PlannedPartition> partitions;
};

[[nodiscard]] scenarios::Target host_target(const scenarios::ClusterSpec& cluster, std::string_view role,
                                            int64_t number);

// With the programs that have a group, and a test's services.
std::vector<std::string> consumers_in(const scenarios::Scenario& scenario);

}  // namespace klamm::search
