#include "scenarios/model/origin.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/model/limits.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::scenarios {

std::string folded(std::string_view word) {
  std::string result = lower_case(trim(word));
  std::ranges::replace_if(result, [](char c) { return c == '-' || c == ' '; }, '_');
  return result;
}

Origin Origin::labelled(std::string_view name) const {
  Origin origin = *this;
  origin.label = name;
  return origin;
}

void Origin::fail(const std::string& cause) const { throw BadInput(place, hint ? cause + hint() : cause); }

void Origin::refuse(const std::string& cause) const { fail(label.empty() ? cause : label + ": " + cause); }

std::string Origin::word(std::string_view text) const {
  if (trim(text).empty()) refuse("the value is missing");
  return std::string{trim(text)};
}

int64_t Origin::within(int64_t value, int64_t min, int64_t max) const {
  if (value < min) refuse(fmt::format("{} is too small; the least is {}", value, min));
  if (value > max) refuse(fmt::format("{} is above the limit of {}", value, max));
  return value;
}

size_t Origin::index_among(std::string_view text, std::span<const std::string_view> words) const {
  const auto found = std::ranges::find(words, folded(text), folded);
  if (found == words.end())
    refuse(fmt::format("unknown value {}{}", in_quotes(word(text)), suggestion(word(text), words)));
  return found - words.begin();
}

sim::Duration Origin::signed_duration(sim::Duration value, std::string_view written) const {
  if (std::chrono::abs(value) > limits::time)
    refuse(fmt::format("{} is past the limit of {}", in_quotes(written), duration_text(limits::time)));
  return value;
}

sim::Duration Origin::duration(sim::Duration value, std::string_view written) const {
  if (signed_duration(value, written).count() < 0) refuse(in_quotes(written) + " is negative");
  return value;
}

}  // namespace klamm::scenarios
