// Writing for a person: to a terminal, or as a command to paste into a shell.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "reports/text.h"

namespace klamm::cli {

// Throws scenarios::BadInput if the stream takes no more, as on a full disk.
void print(std::FILE* stream, std::string_view text);
// One line on standard error, in which nothing from a user can steer the terminal.
void print_message(std::string_view text);
[[nodiscard]] std::string defect_text(std::string_view cause, const std::string& replay);

// The width of standard output, and colour if that is a terminal and NO_COLOR is not set.
[[nodiscard]] reports::TextStyle output_style();

// Quoted so that a shell passes on exactly these words. A `--set` of a secret is left out.
[[nodiscard]] std::string shell_command(const std::vector<std::string>& words);

}  // namespace klamm::cli
