// A pool of worker processes. A job that crashes or spins costs its worker, which is replaced, and nothing else.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace klamm::search {

// Passes a message from a worker to the parent at once, so that it outlives a crash.
using Send = std::function<void(std::string_view message)>;

struct JobResult {
  enum class End : uint8_t { finished, crashed, spun };

  uint64_t job = 0;
  End end = End::finished;
  std::vector<std::string> messages{};
  std::string death{};  // how the worker died
};

struct Workers {
  int count = 1;
  std::chrono::seconds cpu_limit{};  // for each job
  bool one_job_each = false;
  bool core_for_each = false;  // as far as there are cores
  // In a worker, which sees the memory of the moment that it was forked.
  std::function<void(uint64_t job, const Send&)> work;
  // The rest run in the parent. Once `next_job` has given nothing, it is not asked again. It is told the last job of
  // the worker that asks.
  std::function<std::optional<uint64_t>(std::optional<uint64_t> last)> next_job;
  std::function<void(JobResult)> on_result;
  // Asked several times a second. If it says yes, the jobs under way are dropped.
  std::function<bool()> should_abort = [] { return false; };
  std::function<void(JobResult)> on_dropped = [](const JobResult& /*so_far*/) {};
};

inline constexpr int most_jobs = 1024;

// Those that this process may run on.
int usable_cores();
// What is free, and at most the limit of a container.
uint64_t usable_memory_bytes();

// While it lives, what a dead worker leaves running becomes this process's child. Its end waits for those to go, as
// they have been told to, but not long: a process can have other children.
class OrphanWait {
 public:
  OrphanWait();
  OrphanWait(const OrphanWait&) = delete;
  OrphanWait& operator=(const OrphanWait&) = delete;
  ~OrphanWait();
};

// Returns when all jobs are done and no worker is left.
void run_workers(const Workers& pool);

}  // namespace klamm::search
