// The built-in scenarios: the files of scenarios/library/, compiled in.
#pragma once

#include <span>
#include <string_view>

namespace klamm::scenarios {

struct BuiltIn {
  std::string_view name;
  std::string_view text;
};

// In order of name.
[[nodiscard]] std::span<const BuiltIn> library();

}  // namespace klamm::scenarios
