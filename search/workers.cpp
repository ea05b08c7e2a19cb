#include "search/workers.h"

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <list>
#include <system_error>

#include "sim/child_process.h"

namespace klamm::search {
namespace {

constexpr int poll_interval_ms = 100;
constexpr int longest_orphan_wait_ms = 2000;
// In place of a message's size.
constexpr size_t end_of_job = SIZE_MAX;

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

int take_jobs(int socket, const Workers& pool) {
  // Ctrl-C goes to the whole process group; the parent decides what it means.
  std::signal(SIGINT, SIG_IGN);
  const Send send = [socket](std::string_view message) {
    const size_t size = message.size();
    // A lost message could pass for success, and a dead worker cannot.
    if (!send_all(socket, &size, sizeof size) || !send_all(socket, message.data(), size)) _exit(1);
  };
  for (uint64_t job = 0; receive_all(socket, &job, sizeof job);) {
    const itimerval limit{.it_value = {.tv_sec = pool.cpu_limit.count()}};
    setitimer(ITIMER_PROF, &limit, nullptr);
    pool.work(job, send);
    send_all(socket, &end_of_job, sizeof end_of_job);
  }
  return 0;
}

// Those that this process may run on, from its present one on, so that two pools tend to begin on different ones.
std::vector<int> cores_in_turn() {
  std::vector<int> cores;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  std::ranges::rotate(cores, std::ranges::find(cores, sched_getcpu()));
  return cores;
}

void stay_on(int core) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(core, &one);
  sched_setaffinity(0, sizeof one, &one);
}

class Worker {
 public:
  Worker(const Workers& pool, std::optional<int> core) : core_(core) {
    int ends[2];
    check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "socketpair");
    std::fflush(nullptr);
    process_.emplace(SIGKILL, [&] {
      close(ends[0]);
      if (core) stay_on(*core);
      return take_jobs(ends[1], pool);
    });
    close(ends[1]);
    socket_ = ends[0];
  }
  ~Worker() { close(socket_); }

  int socket() const { return socket_; }
  std::optional<int> core() const { return core_; }
  const JobResult& result_so_far() const { return result_; }

  void give(uint64_t job) {
    result_ = {job};
    // If it has died meanwhile, `collect` will say so.
    send_all(socket_, &job, sizeof job);
  }

  // Takes one message. Gives the result if that was the job's end.
  std::optional<JobResult> collect() {
    if (size_t size = 0; receive_all(socket_, &size, sizeof size)) {
      if (size == end_of_job) return std::move(result_);
      if (receive_all(socket_, result_.messages.emplace_back(size, '\0').data(), size)) return std::nullopt;
      result_.messages.pop_back();
    }
    const int status = process_->wait();
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result_.end = signal == SIGPROF ? JobResult::End::spun : JobResult::End::crashed;
    result_.death = signal != 0 ? strsignal(signal) : fmt::format("exit status {}", WEXITSTATUS(status));
    return std::move(result_);
  }

 private:
  std::optional<sim::ChildProcess> process_;
  std::optional<int> core_;
  int socket_ = -1;
  JobResult result_;
};

std::optional<int> least_busy(const std::vector<int>& cores, const std::list<Worker>& workers) {
  if (cores.empty()) return std::nullopt;
  return std::ranges::min(cores, {}, [&](int core) { return std::ranges::count(workers, core, &Worker::core); });
}

}  // namespace

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

uint64_t usable_memory_bytes() {
  uint64_t bytes = UINT64_MAX;
  uint64_t figure = 0;
  std::ifstream memory{"/proc/meminfo"};
  for (std::string word; memory >> word;) {
    if (word == "MemAvailable:" && memory >> figure) bytes = figure << 10;
  }
  for (const char* limit : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::ifstream{limit} >> figure) bytes = std::min(bytes, figure);
  }
  return bytes;
}

OrphanWait::OrphanWait() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

OrphanWait::~OrphanWait() {
  for (int waited_ms = 0; waited_ms < longest_orphan_wait_ms;) {
    const pid_t reaped = waitpid(-1, nullptr, WNOHANG);
    if (reaped < 0) break;
    if (reaped > 0) continue;
    poll(nullptr, 0, 1);
    ++waited_ms;
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

void run_workers(const Workers& pool) {
  std::list<Worker> workers;
  bool has_more = true;
  const std::vector<int> cores = pool.core_for_each ? cores_in_turn() : std::vector<int>{};
  const auto next_job = [&](std::optional<uint64_t> last) {
    const std::optional<uint64_t> job = has_more ? pool.next_job(last) : std::nullopt;
    has_more = job.has_value();
    return job;
  };

  while (!pool.should_abort()) {
    while (std::ssize(workers) < pool.count) {
      const std::optional<uint64_t> job = next_job(std::nullopt);
      if (!job) break;
      workers.emplace_back(pool, least_busy(cores, workers)).give(*job);
    }
    if (workers.empty()) return;

    std::vector<pollfd> sockets;
    for (const Worker& worker : workers) sockets.push_back({worker.socket(), POLLIN, 0});
    check(poll(sockets.data(), sockets.size(), poll_interval_ms) >= 0 || errno == EINTR, "poll");
    // A signal to the whole process group also hits workers and their programs, whose end is then no failure.
    if (pool.should_abort()) break;
    auto worker = workers.begin();
    for (const pollfd& socket : sockets) {
      const auto current = worker++;
      std::optional<JobResult> result = socket.revents != 0 ? current->collect() : std::nullopt;
      if (!result) continue;
      const bool goes_on = result->end == JobResult::End::finished && !pool.one_job_each;
      const uint64_t last = result->job;
      pool.on_result(std::move(*result));
      const std::optional<uint64_t> job = goes_on ? next_job(last) : std::nullopt;
      if (job) {
        current->give(*job);
      } else {
        workers.erase(current);
      }
    }
  }
  for (const Worker& worker : workers) pool.on_dropped(worker.result_so_far());
}

}  // namespace klamm::search
