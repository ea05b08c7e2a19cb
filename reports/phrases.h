// The wording that the reports share.
#pragma once

#include <string>
#include <vector>

#include "scenarios/run/result.h"

namespace klamm::reports {

[[nodiscard]] const check::MetricInfo& metric_of(const scenarios::Quantity& quantity);
// "Kafka 4.2", "real Kafka 4.2.1".
[[nodiscard]] std::string kafka_text(const scenarios::RunResult& result);
// "201 records dropped", "isr-holds-committed does not hold".
[[nodiscard]] std::string headline_of(const check::Finding& finding);
// "isolate 2, kill 1".
[[nodiscard]] std::string tally_text(const std::map<std::string, int64_t>& counts);
// "12", "1.5 s".
[[nodiscard]] std::string value_of(const scenarios::ExpectationResult& result);
// "lost 12", "max_ack_time 1.5 s".
[[nodiscard]] std::string figure_of(const scenarios::ExpectationResult& result);

enum class Places : bool { left_out, shown };  // in the scenario's file
// One for each expectation that is not met: "lost is 12, expected 0".
[[nodiscard]] std::vector<std::string> complaints_of(const scenarios::RunResult& result, Places places);

}  // namespace klamm::reports
