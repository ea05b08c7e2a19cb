#include "sim/child_process.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace klamm::sim {
namespace {

// An exception must not unwind into the parent's code.
[[noreturn]] void run_child(pid_t parent, int orphan_signal, const std::function<int()>& main) noexcept {
  prctl(PR_SET_PDEATHSIG, orphan_signal);
  _exit(getppid() == parent ? main() : 127);
}

}  // namespace

ChildProcess::ChildProcess(int orphan_signal, const std::function<int()>& main) {
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw std::system_error{errno, std::generic_category(), "fork"};
  if (id_ == 0) run_child(parent, orphan_signal, main);
}

void ChildProcess::send(int signal) const {
  if (!status_) kill(id_, signal);
}

std::optional<int> ChildProcess::status() {
  reap(WNOHANG);
  return status_;
}

int ChildProcess::wait() {
  reap(0);
  return *status_;
}

int ChildProcess::end() {
  send(SIGKILL);
  return wait();
}

void ChildProcess::reap(int flags) {
  while (!status_) {
    int status = 0;
    const pid_t reaped = waitpid(id_, &status, flags);
    if (reaped == 0) return;
    if (reaped > 0 || errno != EINTR) status_ = status;
  }
}

std::vector<char*> exec_pointers(const std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

}  // namespace klamm::sim
