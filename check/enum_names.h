// The word for an enumerator in results: its own name, with dashes. So to rename one is to change the format.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace klamm::check {

// GCC and Clang both describe it as "... Value = klamm::check::Waiver::known_bug]".
template <auto Value>
const char* signature_with() {
  return __PRETTY_FUNCTION__;
}

inline std::string dashed_value_in(std::string_view signature) {
  signature = signature.substr(0, signature.rfind(']'));
  std::string name{signature.substr(signature.rfind(':') + 1)};
  std::ranges::replace(name, '_', '-');
  return name;
}

// "known-bug"
template <class Enum>
std::string_view dashed_name(Enum value) {
  static_assert(std::is_same_v<std::underlying_type_t<Enum>, uint8_t>);
  static const auto names = []<size_t... Index>(std::index_sequence<Index...>) {
    const std::array signatures{signature_with<static_cast<Enum>(Index)>()...};
    std::array<std::string, sizeof...(Index)> all;
    std::ranges::transform(signatures, all.begin(), dashed_value_in);
    return all;
  }(std::make_index_sequence<UINT8_MAX + 1>{});
  return names[static_cast<size_t>(value)];
}

}  // namespace klamm::check
