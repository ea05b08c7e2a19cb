// Assertions that stay on in release builds.
#pragma once

#include <stdexcept>

namespace klamm::sim {

// A bug in Klamm itself. It leaves `World::run_until`, and ends the program with status 3.
struct Defect : std::logic_error {
  using std::logic_error::logic_error;
};

[[noreturn]] void fail_assertion(const char* condition, const char* file, int line);

}  // namespace klamm::sim

#define KLAMM_ASSERT(condition) \
  (__builtin_expect(!!(condition), 1) ? void() : ::klamm::sim::fail_assertion(#condition, __FILE_NAME__, __LINE__))
