// Takes out of a result what the wire does not show of real clients, so that no 0 stands for "not seen".
#pragma once

#include "check/history/history.h"
#include "scenarios/script/result.h"

namespace klamm::serve {

// The checker's memory grows with each record, so it follows no more than this; a retry counts again.
inline constexpr int64_t max_judged_records = 1'000'000;

struct Knowledge {
  bool real_producers = false;
  bool real_consumers = false;
  bool sends_reported = false;
  bool work_reported = false;
  bool past_limit = false;
};

// Concludes a result that has its verdict. Returns a message for each expectation that names what is not known.
std::vector<std::string> conclude_served(const script::Scenario& scenario, const check::History& history,
                                         const Knowledge& knowledge, script::RunResult& result);

}  // namespace klamm::serve
