// What a run of many seeds found, for a terminal and for CI systems.
#pragma once

#include <string>

#include "reports/text.h"
#include "search/summary.h"

namespace klamm::reports {

// "lost (unclean-election)".
[[nodiscard]] std::string title_of(const search::Failure& failure);
[[nodiscard]] std::string fuzz_text(const search::Summary& summary, const TextStyle& style = {});
// One test case for each distinct failure, or else one for the whole. Each begins with the first line of the whole.
[[nodiscard]] std::string fuzz_junit(const search::Summary& summary);

}  // namespace klamm::reports
