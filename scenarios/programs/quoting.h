// Makes what a program has said fit for a report, which is often shared.
#pragma once

#include <string>
#include <string_view>

#include "scenarios/programs/record_ids.h"

namespace klamm::scenarios {

// Without a terminal's control sequences. `gap` takes the place of each.
[[nodiscard]] std::string without_controls(std::string_view line, std::string_view gap = "");
// On one line and cut short, without control sequences, URLs' credentials and queries, and the values of secrets.
[[nodiscard]] std::string quotable(std::string_view text, const RecordIds& ids, size_t longest = 200);
// Whether the line speaks of an error or a warning.
[[nodiscard]] bool tells_of_error(std::string_view line);
// That, or of anything else which sets a record apart: a retry, a duplicate.
[[nodiscard]] bool tells_of_trouble(std::string_view line);

}  // namespace klamm::scenarios
