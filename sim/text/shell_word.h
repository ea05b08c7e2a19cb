// Writes the commands that a user is to paste.
#pragma once

#include <string>
#include <string_view>

namespace klamm {

// In quotes, unless a shell takes it as it is.
[[nodiscard]] std::string shell_word(std::string_view word);

}  // namespace klamm
