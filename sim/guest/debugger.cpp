#include "sim/guest/debugger.h"

#include <fmt/core.h>

#include "sim/guest/real_processes.h"

namespace klamm::sim::guest {
namespace {

// The library and the runtimes make their own use of these signals. glibc's list of threads has the simulation's ids,
// which would confuse gdb.
std::vector<std::string> gdb_command(const Channel& process, const std::string& executable,
                                     const std::string& load_library) {
  std::vector<std::string> words{"gdb",  "-q",
                                 "-iex", "set libthread-db-search-path /",
                                 "-iex", "handle SIGSYS SIGSEGV SIGBUS nostop noprint pass"};
  // To the kernel, a static program is part of the stub.
  if (process.heritage.is_static)
    words.insert(words.end(), {"-iex", "set exec-file-mismatch off", "-ex", load_library, executable});
  words.insert(words.end(), {"-p", std::to_string(process.kernel_id)});
  return words;
}

std::string real_path(const Machine& machine, std::string_view seen) {
  if (!is_within(seen, scenario_path)) return std::string{seen};
  return fmt::format("{}{}", machine.scenario_folder, seen.substr(scenario_path.size()));
}

}  // namespace

void hold_for_debugger(std::string_view host, const std::function<void(const std::vector<Debuggee>&)>& hold) {
  std::vector<std::pair<RealProcesses*, Channel*>> held;
  for (RealProcesses* real : RealProcesses::all()) {
    for (Channel& process : real->machine().processes()) {
      if (real->host() == host && process.kernel_id != 0) held.emplace_back(real, &process);
    }
  }
  std::ranges::stable_sort(held, {}, [](const auto& each) { return each.second->id; });
  std::vector<Debuggee> debuggees;
  for (const auto& [real, process] : held) {
    const int64_t library_address = real->give_order(*process, Order::show_threads).arguments[0];
    const std::string load_library =
        fmt::format("with confirm off -- add-symbol-file {:?} -o {:#x}", real->machine().library, library_address);
    const std::string executable = real_path(real->machine(), process->heritage.executable);
    debuggees.push_back({process->kernel_id, executable, gdb_command(*process, executable, load_library)});
  }
  hold(debuggees);
  for (const auto& [real, process] : held) real->give_order(*process, Order::hide_threads);
}

}  // namespace klamm::sim::guest
