// Holds a replay against its recording: whether the trace matches, where it first differs, and what that changes.
#pragma once

#include "scenarios/run/result.h"
#include "serve/recording.h"

namespace klamm::serve {

class Comparison {
 public:
  explicit Comparison(const Recording& recording) : recording_(recording) {}

  // After each input.
  void follow(const sim::World& world);
  void end(uint64_t trace_hash) { matches_ = !first_difference_ && recording_.trace_hash == trace_hash; }

  [[nodiscard]] bool matches() const { return matches_; }
  // A sentence or two.
  [[nodiscard]] std::string text() const;
  // Fails a replay whose verdict or counts are not the recorded ones. `json` is its result.
  void add_problem(scenarios::RunResult& result, std::string_view json) const;
  // That result with the key `recording`.
  [[nodiscard]] std::string added_to(std::string_view json) const;

 private:
  struct Difference {
    size_t input;
    sim::Instant last_match;  // on the clock of the same world
    uint64_t matching_events;
    uint64_t events;
  };

  const Recording& recording_;
  size_t followed_ = 0;
  std::optional<Difference> first_difference_;
  bool matches_ = false;
};

}  // namespace klamm::serve
