#include "sim/guest/snapshot.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "sim/child_process.h"
#include "sim/guest/real_processes.h"

namespace klamm::sim::guest {

int run_in_copy(const std::function<int()>& main) {
  std::fflush(nullptr);
  ChildProcess copy{SIGKILL, [&] {
                      // The programs' copies are this process's siblings, and are known by its group.
                      setpgid(0, 0);
                      for (RealProcesses* each : RealProcesses::all()) each->remember_originals();
                      MemoryFile::unshare_all();
                      for (RealProcesses* each : RealProcesses::all()) each->adopt_copies();
                      const int status = main();
                      for (RealProcesses* each : RealProcesses::all()) each->kill_all();
                      return status;
                    }};
  // Until it is reaped, no other process can get its id.
  siginfo_t ended{};
  while (waitid(P_PID, copy.id(), &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
  }
  kill(-copy.id(), SIGKILL);
  const int status = copy.wait();
  while (waitpid(-copy.id(), nullptr, 0) > 0 || errno == EINTR) {
  }
  return status;
}

}  // namespace klamm::sim::guest
