// Runs many seeds of a scenario in worker processes, and shrinks what fails.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "search/summary.h"
#include "sim/host.h"

namespace klamm::search {

struct Campaign {
  uint64_t first_seed = 1;
  std::optional<uint64_t> seeds;  // none: until the time is up
  // Takes every `of`-th seed of that range.
  Shard shard;
  std::optional<std::chrono::microseconds> time;  // shrinking included
  int jobs = 1;
  sim::LogLevel log = sim::LogLevel::off;
  bool stop_at_failure = false;
  bool shrinks = true;
  // After each seed, and each failure that has been shrunk.
  std::function<void(const Summary& so_far)> on_progress = [](const Summary& /*so_far*/) {};
  // If this says yes, what has been found so far is returned as it is.
  std::function<bool()> interrupted = [] { return false; };
};

// Without `time` or an interruption, nothing but `wall_seconds` depends on the machine or on `jobs`.
[[nodiscard]] Summary run_campaign(const scenarios::Scenario& scenario, const Campaign& campaign);

}  // namespace klamm::search
