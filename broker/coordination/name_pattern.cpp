#include "broker/coordination/name_pattern.h"

#include <re2/re2.h>

namespace klamm::broker {

std::optional<NamePattern> NamePattern::compile(const std::string& expression) {
  auto compiled = std::make_shared<RE2>(expression, RE2::Quiet);
  if (!compiled->ok()) return std::nullopt;
  return NamePattern{std::move(compiled)};
}

bool NamePattern::matches(const std::string& name) const { return RE2::FullMatch(name, *compiled_); }

}  // namespace klamm::broker
