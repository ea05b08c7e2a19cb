#include "check/history/partition_for.h"

#include <utf8.h>

#include <cstdlib>

namespace klamm::check {

int64_t java_hash(const std::string& text) {
  uint32_t hash = 0;
  for (const char16_t unit : utf8::utf8to16(utf8::replace_invalid(text))) hash = hash * 31 + unit;
  return static_cast<int32_t>(hash) == INT32_MIN ? 0 : std::abs(static_cast<int32_t>(hash));
}

}  // namespace klamm::check
