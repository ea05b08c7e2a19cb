#include "sim/defect.h"

#include <fmt/core.h>

namespace klamm::sim {

void fail_assertion(const char* condition, const char* file, int line) {
  throw Defect{fmt::format("{}:{}: assertion failed: {}", file, line, condition)};
}

}  // namespace klamm::sim
