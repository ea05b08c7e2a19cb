// What a real program is given: its environment, and a core of the real machine.
#pragma once

#include <sched.h>

#include "sim/guest/launch.h"

namespace klamm::sim::guest {

// Keeps this thread, and the programs that it starts, on one core. They never run at once, and a hand-over to another
// core takes several times as long.
class CorePin {
 public:
  CorePin();
  CorePin(const CorePin&) = delete;
  CorePin& operator=(const CorePin&) = delete;
  ~CorePin();

 private:
  cpu_set_t before_{};
};

// As NAME=VALUE. Little is inherited, since even the environment's size can change a run.
std::vector<std::string> environment_for(const Launch& launch);
uint32_t user_id_of(const Launch& launch);
// Whether a JVM has printed the line only because of that environment.
bool is_echo_of_environment(std::string_view line);

}  // namespace klamm::sim::guest
