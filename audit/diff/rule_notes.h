// The name of each rule and the comment on it, which cmake/rule_notes.cmake takes from protocol/settings/rules.h.
#pragma once

#include <span>
#include <string_view>

#include "protocol/settings/rules.h"

namespace klamm::diff {

struct RuleNote {
  protocol::Rule rule;
  std::string_view name;
  std::string_view about;
};

[[nodiscard]] std::span<const RuleNote> rule_notes();

}  // namespace klamm::diff
