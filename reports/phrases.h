// The wording that the reports share.
#pragma once

#include <string>
#include <string_view>

#include "scenarios/run/result.h"

namespace klamm::reports {

// "201 records dropped", "isr-holds-committed does not hold for 1 partition".
[[nodiscard]] std::string headline_of(const check::Finding& finding);
// "isolate 2, kill 1".
[[nodiscard]] std::string tally_text(const std::map<std::string, int64_t>& counts);
// "12", "1.5 s".
[[nodiscard]] std::string value_of(const scenarios::ExpectationResult& result);
// "lost 12", "max_ack_time 1.5 s".
[[nodiscard]] std::string figure_of(const scenarios::ExpectationResult& result);
// "lost is 12, expected 0".
[[nodiscard]] std::string complaint_of(const scenarios::ExpectationResult& result);
// With its place in the file, if it has one.
[[nodiscard]] std::string placed_complaint_of(const scenarios::ExpectationResult& result);
// Every problem and unmet expectation, in one line.
[[nodiscard]] std::string failure_of(const scenarios::RunResult& result);

}  // namespace klamm::reports
