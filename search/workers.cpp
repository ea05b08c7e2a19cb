#include "search/workers.h"

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <system_error>
#include <vector>

namespace klamm::search {
namespace {

constexpr int poll_interval_ms = 100;

void check(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error{errno, std::generic_category(), call};
}

// These give false once the other side is gone.
bool send_all(int socket, const void* data, size_t size) {
  for (size_t sent = 0; sent < size;) {
    const ssize_t count = ::send(socket, static_cast<const char*>(data) + sent, size - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) sent += count;
  }
  return true;
}

bool receive_all(int socket, void* data, size_t size) {
  for (size_t received = 0; received < size;) {
    const ssize_t count = ::recv(socket, static_cast<char*>(data) + received, size - received, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) received += count;
  }
  return true;
}

[[noreturn]] void serve(int socket, const Supervision& supervision) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C goes to the whole process group; the parent decides what it means.
  std::signal(SIGINT, SIG_IGN);
  for (uint64_t job = 0; receive_all(socket, &job, sizeof job);) {
    const itimerval limit{.it_value = {.tv_sec = supervision.cpu_limit.count()}};
    setitimer(ITIMER_PROF, &limit, nullptr);
    const std::string answer = supervision.work(job);
    const size_t size = answer.size();
    if (!send_all(socket, &size, sizeof size) || !send_all(socket, answer.data(), size)) break;
  }
  _exit(0);
}

class Worker {
 public:
  explicit Worker(const Supervision& supervision) {
    int ends[2];
    check(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
    std::fflush(nullptr);
    process_ = fork();
    check(process_ >= 0, "fork");
    close(ends[process_ == 0 ? 0 : 1]);
    if (process_ == 0) serve(ends[1], supervision);
    socket_ = ends[0];
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    close(socket_);
    if (process_ == 0) return;
    kill(process_, SIGKILL);
    reap();
  }

  int socket() const { return socket_; }

  void give(uint64_t job) {
    job_ = job;
    // If it has died meanwhile, `collect` will say so.
    send_all(socket_, &job, sizeof job);
  }

  JobResult collect() {
    size_t size = 0;
    if (receive_all(socket_, &size, sizeof size)) {
      std::string answer(size, '\0');
      if (receive_all(socket_, answer.data(), size)) return {job_, JobResult::End::answered, std::move(answer)};
    }
    const int status = reap();
    if (!WIFSIGNALED(status))
      return {job_, JobResult::End::crashed, fmt::format("exit status {}", WEXITSTATUS(status))};
    return {job_, WTERMSIG(status) == SIGPROF ? JobResult::End::spun : JobResult::End::crashed,
            strsignal(WTERMSIG(status))};
  }

 private:
  int reap() {
    int status = 0;
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
    process_ = 0;
    return status;
  }

  pid_t process_ = 0;
  int socket_ = -1;
  uint64_t job_ = 0;
};

}  // namespace

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void supervise(const Supervision& supervision) {
  std::list<Worker> workers;
  bool has_more = true;
  const auto next_job = [&] {
    const std::optional<uint64_t> job = has_more ? supervision.next_job() : std::nullopt;
    has_more = job.has_value();
    return job;
  };

  while (!supervision.should_abort()) {
    while (std::ssize(workers) < supervision.workers) {
      const std::optional<uint64_t> job = next_job();
      if (!job) break;
      workers.emplace_back(supervision).give(*job);
    }
    if (workers.empty()) return;

    std::vector<pollfd> sockets;
    for (const Worker& worker : workers) sockets.push_back({worker.socket(), POLLIN, 0});
    check(poll(sockets.data(), sockets.size(), poll_interval_ms) >= 0 || errno == EINTR, "poll");
    // A signal to the whole process group also hits workers and their programs, whose end is then no failure.
    if (supervision.should_abort()) return;
    auto worker = workers.begin();
    for (const pollfd& socket : sockets) {
      const auto current = worker++;
      if (socket.revents == 0) continue;
      const JobResult result = current->collect();
      supervision.on_result(result);
      const bool goes_on = result.end == JobResult::End::answered && supervision.reuse_workers;
      const std::optional<uint64_t> job = goes_on ? next_job() : std::nullopt;
      if (job) {
        current->give(*job);
      } else {
        workers.erase(current);
      }
    }
  }
}

}  // namespace klamm::search
