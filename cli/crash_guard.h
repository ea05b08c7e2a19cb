// Turns a crash during a run into exit status 3, with the command that replays it.
#pragma once

#include <string>

namespace klamm::cli {

// One at a time.
class CrashGuard {
 public:
  explicit CrashGuard(const std::string& replay);
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard();
};

}  // namespace klamm::cli
