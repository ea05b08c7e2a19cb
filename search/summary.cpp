#include "search/summary.h"

#include <algorithm>

namespace klamm::search {

bool Summary::passed() const {
  const bool is_complete = !interrupted && (is_share || shards_missing() == 0);
  return seeds_failed == 0 && failures.empty() && seeds_run > 0 && is_complete && !faults_never_fired();
}

bool Summary::found_defect() const {
  return std::any_of(failures.begin(), failures.end(),
                     [](const Failure& each) { return each.diagnosis.signature.is_defect(); });
}

void Summary::add(const Summary& other) {
  seeds_run += other.seeds_run;
  seeds_failed += other.seeds_failed;
  interrupted = interrupted || other.interrupted;
  simulated += other.simulated;
  wall_seconds += other.wall_seconds;
  messages += other.messages;
  for (const auto& [probe, seeds] : other.probes) probes[probe] += seeds;
  if (tally && other.tally) {
    tally->add(*other.tally);
  } else {
    tally.reset();
  }
  for (const Failure& failure : other.failures) {
    const auto known = std::find_if(failures.begin(), failures.end(), [&](const Failure& each) {
      return each.diagnosis.signature == failure.diagnosis.signature;
    });
    if (known == failures.end()) {
      failures.push_back(failure);
      continue;
    }
    const uint64_t seeds = known->seeds + failure.seeds;
    if (failure.seed < known->seed) *known = failure;
    known->seeds = seeds;
  }
  std::stable_sort(failures.begin(), failures.end(),
                   [](const Failure& left, const Failure& right) { return left.seed < right.seed; });
}

std::string with_version_line(const std::string& plan) {
  const std::string lead = "# Written by Klamm ";
  return plan.starts_with(lead) ? plan : lead + KLAMM_VERSION + "\n" + plan;
}

}  // namespace klamm::search
