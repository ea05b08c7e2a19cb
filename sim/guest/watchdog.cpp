#include "sim/guest/watchdog.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <ctime>
#include <fstream>

#include "sim/guest/child.h"

namespace klamm::sim::guest {
namespace {

constexpr std::pair<long, std::string_view> blocking_calls[] = {
    {SYS_read, "read"},     {SYS_readv, "readv"}, {SYS_writev, "writev"},         {SYS_openat, "open"},
    {SYS_flock, "flock"},   {SYS_fcntl, "fcntl"}, {SYS_ioctl, "ioctl"},           {SYS_msgrcv, "msgrcv"},
    {SYS_msgsnd, "msgsnd"}, {SYS_semop, "semop"}, {SYS_semtimedop, "semtimedop"}, {SYS_mq_timedreceive, "mq_receive"}};

Duration cpu_time_of(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec / 1000};
}

std::ifstream thread_file(pid_t process, pid_t thread, std::string_view name) {
  return std::ifstream{fmt::format("/proc/{}/task/{}/{}", process, thread, name)};
}

// Not if it waits for a disk, a processor or a debugger.
bool is_asleep(pid_t process, pid_t thread) {
  std::string status;
  std::getline(thread_file(process, thread, "stat"), status);
  const size_t state = status.rfind(')') + 2;
  return state < status.size() && (status[state] == 'S' || status[state] == 'T');
}

std::string blocking_call_of(pid_t process, pid_t thread) {
  long number = -1;
  if (!(thread_file(process, thread, "syscall") >> number) || number < 0) return "a call";
  for (const auto& [known, name] : blocking_calls) {
    if (known == number) return fmt::format("{}(), a call", name);
  }
  return fmt::format("system call {}, a call", number);
}

}  // namespace

void Watchdog::look(pid_t running_thread) {
  const Duration cpu_time = cpu_time_of(process_);
  if (!first_cpu_time_) first_cpu_time_ = cpu_time;
  if (cpu_time - *first_cpu_time_ >= limit_) {
    throw Misbehaviour{Misdeed::spin, fmt::format("spins: it has computed for {:g} s of real time without waiting or "
                                                  "reading a clock; if that is its work, raise its 'watchdog'",
                                                  to_seconds(limit_))};
  }
  if (is_asleep(process_, running_thread)) asleep_ += interval;
  if (asleep_ >= limit_) {
    throw Misbehaviour{Misdeed::block, fmt::format("blocks in {} that Klamm does not control",
                                                   blocking_call_of(process_, running_thread))};
  }
}

}  // namespace klamm::sim::guest
