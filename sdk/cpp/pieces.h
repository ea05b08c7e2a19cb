// Several strings in one, each after its length, so that a reader can tell where a write was cut short.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace klamm::sdk {

inline void append_piece(std::string& whole, std::string_view piece) {
  whole.append(std::to_string(piece.size())).append(":").append(piece);
}

// Nothing, if the rest does not begin with a whole piece.
inline std::optional<std::string_view> take_piece(std::string_view& rest) {
  size_t size = 0;
  const auto [colon, error] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
  const size_t start = colon - rest.data() + 1;
  if (error != std::errc{} || start > rest.size() || *colon != ':' || size > rest.size() - start) return std::nullopt;
  const std::string_view piece = rest.substr(start, size);
  rest.remove_prefix(start + size);
  return piece;
}

}  // namespace klamm::sdk
