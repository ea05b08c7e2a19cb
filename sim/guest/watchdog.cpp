#include "sim/guest/watchdog.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <ctime>
#include <fstream>

#include "sim/guest/launch.h"

namespace klamm::sim::guest {
namespace {

constexpr std::pair<long, std::string_view> blocking_calls[] = {
    {SYS_preadv2, "read"}, {SYS_pwritev2, "write"}, {SYS_openat, "open"}};

Duration cpu_time_of(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec / 1000};
}

std::ifstream process_file(pid_t process, std::string_view name) {
  return std::ifstream{fmt::format("/proc/{}/{}", process, name)};
}

// Not if it waits for a disk, a processor or a debugger.
bool is_asleep(pid_t process) {
  std::string status;
  std::getline(process_file(process, "stat"), status);
  const size_t state = status.rfind(')') + 2;
  return state < status.size() && (status[state] == 'S' || status[state] == 'T');
}

std::string blocking_call_of(pid_t process) {
  long number = -1;
  if (!(process_file(process, "syscall") >> number) || number < 0) return "a call";
  for (const auto& [known, name] : blocking_calls) {
    if (known == number) return fmt::format("{}(), a call", name);
  }
  return fmt::format("system call {}, a call", number);
}

}  // namespace

void Watchdog::look() {
  const Duration cpu_time = cpu_time_of(process_);
  if (!first_cpu_time_) first_cpu_time_ = cpu_time;
  if (cpu_time - *first_cpu_time_ >= limit_) {
    throw Misbehaviour{Misdeed::spin, fmt::format("spins: it has computed for {:g} s of real time without waiting or "
                                                  "reading a clock; if that is its work, raise its 'watchdog'",
                                                  to_seconds(limit_))};
  }
  if (is_asleep(process_)) asleep_ += interval;
  if (asleep_ >= limit_) {
    throw Misbehaviour{Misdeed::block,
                       fmt::format("blocks in {} that Klamm does not control", blocking_call_of(process_))};
  }
}

}  // namespace klamm::sim::guest
