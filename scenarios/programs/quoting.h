// Makes what a program has said fit for a report, which is often shared.
#pragma once

#include <string>
#include <string_view>

#include "scenarios/model/secrets.h"

namespace klamm::scenarios {

// Secrets are looked for only so far, as the rest is cut off anyway.
inline constexpr size_t longest_line_read = 4096;

// Without a terminal's control sequences. `gap` takes the place of each.
[[nodiscard]] std::string without_controls(std::string_view line, std::string_view gap = "");
// On one line and cut short, without control sequences and secrets.
[[nodiscard]] std::string quotable(std::string_view text, const Secrets& secrets, size_t longest = 200);
// Whether the line has a word such as TypeError, Exception or panic.
[[nodiscard]] bool names_an_error(std::string_view line);
// Whether the line speaks of an error or a warning.
[[nodiscard]] bool tells_of_error(std::string_view line);
// That, or of anything else which sets a record apart: a retry, a duplicate.
[[nodiscard]] bool tells_of_trouble(std::string_view line);

}  // namespace klamm::scenarios
