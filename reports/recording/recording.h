// All that was recorded of a run, and the JSON that a page gets of it.
#pragma once

#include "reports/recording/activity.h"
#include "reports/recording/frames.h"
#include "reports/recording/journeys.h"
#include "scenarios/run/result.h"

namespace klamm::reports {

struct Recording {
  const check::Facts& facts;
  Activity activity;
  Frames frames;
  Journeys journeys;
};

// Call it once, while the world still exists.
[[nodiscard]] std::string recording_json(Recording& recording, const scenarios::Scenario& scenario,
                                         const scenarios::RunResult& result, int64_t room);

}  // namespace klamm::reports
