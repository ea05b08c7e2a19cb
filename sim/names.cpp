#include "sim/names.h"

namespace klamm::sim {

Name Names::intern(std::string_view text) {
  if (const auto known = names_.find(text); known != names_.end()) return known->second;
  const auto name = static_cast<Name>(texts_.size());
  names_.emplace(texts_.emplace_back(text), name);
  return name;
}

Name Names::find(std::string_view text) const {
  const auto known = names_.find(text);
  return known == names_.end() ? Name::none : known->second;
}

}  // namespace klamm::sim
