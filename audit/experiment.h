// Tries one fault on one setup, and looks for the cure of each harm that it does.
#pragma once

#include "audit/cures.h"
#include "audit/faults.h"
#include "check/counts.h"

namespace klamm::audit {

struct HarmFound {
  check::Metric kind = check::Metric::lost;
  int64_t count = 0;
  std::string cause;
  std::string advice;    // empty if no cure that was tried ends it
  std::string scenario;  // a plain file that expects this harm, with the advice as its `fix`
  Treatment treatment;
};

struct FaultResult {
  std::vector<HarmFound> harms;
  std::vector<std::string> problems;  // why the fault did not happen as planned
  sim::Duration outage{};             // the one that did the harms
  sim::Duration survived{};           // the longest that did none, if its length was varied
  int64_t runs = 0;
};

// Left to itself a message about a run would name a line of a file that the user has never seen.
[[nodiscard]] std::string without_place(const std::string& message);

// Looks for the `watched` counts. Throws BadInput if the setup cannot run at all.
[[nodiscard]] FaultResult try_fault(const Setup& setup, const BatteryFault& fault, sim::Duration outage,
                                    std::span<const check::Metric> watched);
// Varies the outage up to `longest_outage`, to find within a tenth the longest that costs no record.
[[nodiscard]] FaultResult find_longest_outage(const Setup& setup, const BatteryFault& fault);

}  // namespace klamm::audit
