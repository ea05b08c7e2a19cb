// What changes for one scenario between two releases of Kafka.
#pragma once

#include <array>
#include <functional>

#include "scenarios/run/result.h"

namespace klamm::diff {

// Each array has the first release's, then the second's.

struct DefaultChange {
  std::string_view of;  // "broker", "topic", "producer" or "consumer"
  std::string_view name;
  std::array<std::optional<std::string>, 2> values;  // none: the release lacks the setting
};

struct RuleChange {
  std::string_view name;
  std::string_view about;
  std::array<bool, 2> on;
};

struct Range {
  int64_t min = 0;
  int64_t max = 0;

  bool operator==(const Range&) const = default;
};

struct CountChange {
  check::Metric metric;
  std::array<Range, 2> values;  // over the seeds
};

struct Diff {
  std::string scenario;
  std::array<std::string, 2> kafka;
  uint64_t seeds = 0;
  std::array<uint64_t, 2> seeds_passed{};
  std::vector<DefaultChange> defaults;  // of what the scenario has and leaves unstated
  std::vector<RuleChange> rules;
  std::vector<CountChange> counts;
};

// `run` plays one side's scenario on a seed.
using Runner = std::function<scenarios::RunResult(size_t side, uint64_t seed)>;

// The two are one file, as read for each release.
[[nodiscard]] Diff compare(const scenarios::Scenario& first, const scenarios::Scenario& second, uint64_t first_seed,
                           uint64_t seeds, const Runner& run);

}  // namespace klamm::diff
