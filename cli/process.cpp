#include "cli/process.h"

#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <new>

#include "cli/commands.h"

namespace klamm::cli {

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void survive_exhaustion() {
  // A handler that does nothing: programs that Klamm starts would inherit SIG_IGN.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int /*signal*/) {});
  // An exception would land in some simulated host, and pass for a defect.
  std::set_new_handler([] {
    constexpr std::string_view message = "klamm: this needs more memory than the system's limit allows\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    _exit(static_cast<int>(Status::bad_input));
  });
}

}  // namespace klamm::cli
