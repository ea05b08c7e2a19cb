// Reads a step that is given while a served scenario runs.
#pragma once

#include <map>
#include <string>

#include "scenarios/model/scenario.h"

namespace klamm::serve {

// What the clusters have by now, whatever the scenario declared.
struct Present {
  std::map<std::string, int32_t> brokers;     // by cluster
  std::map<std::string, int32_t> partitions;  // by topic
  bool has_registry = false;
};

// The text is YAML or JSON. Throws BadInput.
[[nodiscard]] scenarios::Step read_live_step(std::string_view text, const scenarios::Scenario& scenario,
                                             const Present& present);

}  // namespace klamm::serve
