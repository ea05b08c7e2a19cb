// Whether a run on the model and a run on real brokers agree. docs/cli.md states the rules for users.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/model/scenario.h"
#include "scenarios/run/result.h"

namespace klamm::search {

// Of a harm that both runs have. No scenario gets another tolerance.
[[nodiscard]] bool counts_agree(int64_t one, int64_t other);

// One thing, as each run has it.
struct SideBySide {
  std::string name;   // "lost", "billing.max_delay"
  std::string model;  // "12 (unclean-election)"
  std::string real;
  std::string difference{};  // empty if they agree on it
};

struct Confirmation {
  scenarios::RunResult model;
  scenarios::RunResult real;
  std::vector<SideBySide> rows{};
  std::vector<std::string> not_compared{};  // figures that a run cannot know
  std::vector<std::string> absent_harms{};  // that the file expects, and neither run has
  std::optional<uint64_t> agreeing_seed{};  // where they differ: see find_agreeing_seed

  [[nodiscard]] std::vector<std::string> differences() const;
  [[nodiscard]] bool agrees() const { return differences().empty(); }
};

[[nodiscard]] Confirmation compare_runs(scenarios::RunResult model, scenarios::RunResult real);

// The runs share their steps, but not their chance. This is one of the next few seeds with which the model, playing the
// same plan, agrees with the real run.
[[nodiscard]] std::optional<uint64_t> find_agreeing_seed(const scenarios::Scenario& plan,
                                                         const scenarios::RunResult& real);

// Nothing if that turns on a figure that the run cannot know.
[[nodiscard]] std::optional<bool> meets_expect(const scenarios::RunResult& result);

}  // namespace klamm::search
