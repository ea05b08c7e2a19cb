// Where a value came from: a key of a file, a flag, or an argument of a call. Whatever checks the value blames this.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "scenarios/model/place.h"
#include "sim/time.h"

namespace klamm::scenarios {

struct Origin {
  explicit Origin(std::string call) : place{std::move(call)} {}
  explicit Origin(Place where) : place(std::move(where)) {}

  Place place;
  std::string label;                  // the key or argument
  std::function<std::string()> hint;  // what else may be wrong there, for the end of a message

  [[nodiscard]] Origin labelled(std::string_view name) const;

  // Says `cause` as it is; `refuse` puts the label before it. Both throw BadInput.
  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void refuse(const std::string& cause) const;

  // Each returns the value, or refuses it.
  [[nodiscard]] std::string word(std::string_view text) const;  // trimmed, and not empty
  int64_t within(int64_t value, int64_t min, int64_t max) const;
  [[nodiscard]] size_t index_among(std::string_view text, std::span<const std::string_view> words) const;
  // `written` is how the user gave it.
  [[nodiscard]] sim::Duration signed_duration(sim::Duration value, std::string_view written) const;
  [[nodiscard]] sim::Duration duration(sim::Duration value, std::string_view written) const;
};

// In lower case with `_` for `-` and spaces: the form in which keys and fixed words are compared.
[[nodiscard]] std::string folded(std::string_view word);

}  // namespace klamm::scenarios
