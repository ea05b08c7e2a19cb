#include "cli/process.h"

#include <unistd.h>

#include <csignal>
#include <new>

#include "cli/commands.h"

namespace klamm::cli {

std::vector<int> ending_signals() {
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler == SIG_IGN) return {SIGINT, SIGTERM};
  return {SIGINT, SIGTERM, SIGHUP};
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
