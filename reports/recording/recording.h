// A run's timeline and the journeys of its records, as the JSON that a page gets.
#pragma once

#include "reports/recording/journey_chunks.h"
#include "scenarios/run/result.h"

namespace klamm::reports {

struct Recording {
  explicit Recording(const check::History& history);

  const sim::World& world;
  JourneyChunks chunks{world};
  check::TimelineRecorder timeline;
};

// Call it once, while the world still exists.
[[nodiscard]] std::string recording_json(Recording& recording, const scenarios::Scenario& scenario,
                                         const scenarios::RunResult& result, int64_t room);

}  // namespace klamm::reports
