// A real process that Klamm forks: a worker, the copy of a snapshot, or the command of `klamm serve`.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace klamm::sim {

// Each status is as waitpid gives it.
class ChildProcess {
 public:
  // The child runs `main`, exits with what that returns, and gets `orphan_signal` if Klamm dies first. Throws
  // std::system_error.
  ChildProcess(int orphan_signal, const std::function<int()>& main);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { end(); }

  pid_t id() const { return id_; }
  void send(int signal) const;
  // Nothing while it runs.
  std::optional<int> status();
  int wait();
  // Kills it. One that is already on its way out keeps its own status.
  int end();

 private:
  void reap(int flags);

  pid_t id_;
  std::optional<int> status_;
};

// The arguments or variables as exec takes them.
std::vector<char*> exec_pointers(const std::vector<std::string>& texts);

}  // namespace klamm::sim
