// Long-lived worker processes. A job that crashes or spins costs its worker, which is replaced, and nothing else.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace klamm::search {

struct JobResult {
  enum class End : uint8_t { answered, crashed, spun };

  uint64_t job;
  End end;
  std::string text;  // the answer, or how the worker died
};

struct Supervision {
  int workers = 1;
  std::chrono::seconds cpu_limit{};  // for each job
  bool reuse_workers = true;
  // In a worker, which sees the memory of the moment that it was forked.
  std::function<std::string(uint64_t job)> work;
  // The rest run in the parent. Once `next_job` has given nothing, it is not asked again.
  std::function<std::optional<uint64_t>()> next_job;
  std::function<void(const JobResult&)> on_result;
  // Asked several times a second. If it says yes, the jobs under way are dropped.
  std::function<bool()> should_abort;
};

// Those that this process may run on.
int usable_cores();

// Returns when all jobs are done and no worker is left.
void supervise(const Supervision& supervision);

}  // namespace klamm::search
