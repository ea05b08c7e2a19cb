// Tells a program that will never call again from one that is only slow. It goes by the program's CPU time and its time
// asleep, never by the time that has passed, so a busy machine does not set it off.
#pragma once

#include <sys/types.h>

#include <optional>

#include "sim/time.h"

namespace klamm::sim::guest {

class Watchdog {
 public:
  static constexpr Duration interval = 50ms;

  Watchdog(pid_t process, Duration limit) : process_(process), limit_(limit) {}

  // Call it after each `interval` without a call. Throws Misbehaviour.
  void look();

 private:
  pid_t process_;
  Duration limit_;
  std::optional<Duration> first_cpu_time_;
  Duration asleep_{0};
};

}  // namespace klamm::sim::guest
