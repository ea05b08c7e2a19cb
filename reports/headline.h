// The first line of a report, worded once for the terminal, the pages and JUnit.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "scenarios/run/result.h"
#include "search/summary.h"

namespace klamm::reports {

enum class Mood : uint8_t { good, notable, bad };

struct Headline {
  Mood mood;
  std::string outcome;  // "Passed", "Harm shown, as expected" or "Failed"
  std::string subject;  // "orders (Kafka 4.2, seed 1, 3 s simulated)"
  // Why it failed, all other harm, and what was not tested or could not be known.
  std::vector<std::string> remarks{};

  [[nodiscard]] std::string remarks_text() const;
  // All but the outcome.
  [[nodiscard]] std::string rest() const;
  [[nodiscard]] std::string line() const { return outcome + ": " + rest(); }
};

[[nodiscard]] Headline headline_of(const scenarios::RunResult& result);
[[nodiscard]] Headline headline_of(const search::Summary& summary);
// The total of several runs: "3 scenarios: 1 showed harm as expected, 2 passed, 0 failed; no fault played in 2".
[[nodiscard]] Headline headline_of(std::span<const scenarios::RunResult> results);

}  // namespace klamm::reports
