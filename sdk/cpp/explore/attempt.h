// One run of a user's test on one seed, told as it happens so that the news outlives a crash.
#pragma once

#include "klamm/explore.h"
#include "search/workers.h"
#include "sim/host.h"

namespace klamm::sdk {

// A seed, and which shrinks of each of its draws to take. As text: "7", or "7:0.2::1" for three draws.
struct Case {
  uint64_t seed = 0;
  std::vector<std::vector<size_t>> shrink_paths{};

  std::string text() const;
  // Throws BadValue.
  static Case parse(std::string_view text);
};

struct Attempt {
  std::vector<Complaint> complaints;
  std::vector<std::string> draws;
  std::vector<size_t> draws_without_path;  // that have no such shrink
  std::vector<std::string> story;
  std::vector<std::string> warnings;
  std::optional<int64_t> drawn_faults_played;  // none unless it asked for random faults
  bool hung = false;

  bool failed() const { return !complaints.empty(); }
  bool followed(const Case& which) const {
    return draws_without_path.empty() && draws.size() >= which.shrink_paths.size();
  }
  // Equal for two runs that failed in the same way.
  std::string signature() const;
};

void run_attempt(const Test& test, const Case& which, sim::LogLevel log, const search::Send& send);
// From what `run_attempt` sent.
Attempt read_attempt(const std::vector<std::string>& messages);

}  // namespace klamm::sdk
