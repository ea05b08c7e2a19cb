// The outcome of one run: the checker's verdict, held against what the scenario expected.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/explain/story.h"
#include "check/verdict.h"
#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

struct ExpectationResult {
  Expectation expectation;
  bool implied = false;  // the file does not name it, so it must be 0
  int64_t actual = 0;
  std::vector<std::string> exempt{};  // of an implied one: the scopes and invariants that the file does name

  [[nodiscard]] check::Metric metric() const { return *check::find_metric(expectation.quantity.name); }
  [[nodiscard]] bool holds() const { return expectation.bound.holds(actual); }
  [[nodiscard]] bool asks_for_harm() const { return check::is_harm(metric()) && !expectation.bound.holds(0); }
  // Whether some of the finding counts toward `actual`.
  [[nodiscard]] bool counts(const check::Finding& finding) const;
};

struct CheckResult {
  std::string name;
  bool passed = false;
  std::string output;     // its last lines, of both streams
  std::string failure{};  // if it did not pass: "exits with status 1"
};

struct RunResult {
  std::string scenario;
  std::string kafka;
  std::string real_kafka;  // the version of the jars that ran as its brokers; empty for the model
  uint64_t seed = 1;
  uint64_t trace_hash = 0;
  sim::Duration simulated{};  // without skipped time
  uint64_t events = 0;
  uint64_t messages = 0;  // requests and responses delivered
  check::Verdict verdict;
  std::vector<check::StoryLine> story;
  std::vector<ExpectationResult> expectations;
  std::vector<CheckResult> checks;  // those that ran, in their order
  // What else fails the run, each with its place: a step that never fired, a scenario that could not finish.
  std::vector<std::string> problems;
  // If the first of them is a program's doing, one word for it: "crash", "spin", "fork", ...
  std::string program_failure;
  // The last of them are expectations of figures that a served run cannot know, which is bad input.
  bool asks_for_unknown = false;
  // What the run left untested without failing for it: "check had not exited". Fuzzing groups equal ones.
  std::vector<std::string> caveats;
  // By verb; Faults::report fills in both.
  std::map<std::string, int64_t> faults_played;
  // How many of those were drawn from `faults:`. None if the scenario has no such key.
  std::optional<int64_t> drawn_faults_played;

  // The command line fills in these.
  double wall_seconds = 0;
  std::string replay;
  std::string replay_fixed;  // the command that applies the file's `fix`, if it has one and this run did not

  [[nodiscard]] bool passed() const;
  // Whether the scenario asks for harm, and gets it.
  [[nodiscard]] bool shows_harm() const;
};

// The file's expectations in its order, then the implied ones that can be known. A count that is named only for some
// clients or topics must still be 0 for the others.
[[nodiscard]] std::vector<ExpectationResult> judge_expectations(const std::vector<Expectation>& stated,
                                                                const check::Verdict& verdict);

}  // namespace klamm::scenarios
