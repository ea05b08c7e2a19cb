// Lets a debugger attach to a host's programs while the world stands still.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace klamm::sim::guest {

struct Debuggee {
  int id;  // the kernel's
  std::string executable;
  std::vector<std::string> gdb;  // the command that attaches to it
};

// Calls `hold` with the host's processes, oldest first; none if no program runs there. Meanwhile each of their threads
// shows as a real one. Call it outside every fiber. It leaves no mark on the run.
void hold_for_debugger(std::string_view host, const std::function<void(const std::vector<Debuggee>&)>& hold);

}  // namespace klamm::sim::guest
