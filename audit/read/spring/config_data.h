// Which documents of which files Spring Boot lays over each other, and in what order.
#pragma once

#include "audit/read/reading.h"
#include "audit/read/spring/environment.h"

namespace klamm::audit {

struct ConfigData {
  Layers layers;
  Lines services;                        // as Locations has them
  bool has_packaged_files = false;       // it is known what the jar holds
  std::optional<Line> unused_profile{};  // the condition of what is about Kafka, and not in effect
};

// Uses the files that Boot reads, and leaves those of other profiles. Throws BadInput if Boot would not start.
[[nodiscard]] ConfigData load_config_data(Reading& reading, const Application& application);

}  // namespace klamm::audit
