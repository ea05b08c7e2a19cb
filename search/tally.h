// What seeds show besides their failures: the faults that they played, the harm that passed, and what was excused.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "scenarios/run/result.h"

namespace klamm::search {

struct HarmTally {
  int64_t count = 0;
  int64_t seeds = 0;

  void operator+=(const HarmTally& other) { *this = {count + other.count, seeds + other.seeds}; }
};

struct CampaignTally {
  std::map<std::string, int64_t> faults_played{};
  std::optional<int64_t> drawn_faults_played{};  // none if the scenario has no `faults:`
  std::map<std::string, int64_t> waivers{};
  // By the count's name.
  std::map<std::string, HarmTally> expected_harm{};
  std::map<std::string, HarmTally> other_harm{};
  std::set<std::string> unknown{};
  std::map<std::string, int64_t> caveats{};  // how many seeds had each

  void add(const CampaignTally& other);
};

// `failure_kind` is the count by which the run is already listed as a failure, if any.
[[nodiscard]] CampaignTally tally_of(const scenarios::RunResult& result, std::string_view failure_kind = {});

}  // namespace klamm::search
