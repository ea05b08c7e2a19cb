#include "sim/guest/preload/clock.h"

#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

// Those of other threads and processes have negative numbers.
bool is_cpu_time(clockid_t clock) {
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID || clock < 0;
}

int64_t read_clock(clockid_t clock) {
  const int64_t drift = spend_time_on_clock();
  if (is_cpu_time(clock)) return cpu_time();
  return machine->now + drift + (is_calendar(clock) ? machine->calendar_offset : machine->uptime);
}

}  // namespace

bool is_calendar(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

int64_t microseconds_in(const timespec& time) {
  if (time.tv_sec >= Deadline::never / 1'000'000) return Deadline::never;
  return time.tv_sec * 1'000'000 + (time.tv_nsec + 999) / 1000;
}

Deadline Deadline::after(const timespec* span) { return {span ? machine->now + microseconds_in(*span) : never}; }

Deadline Deadline::at(clockid_t clock, const timespec* moment) {
  if (!moment) return {};
  return {microseconds_in(*moment) - (is_calendar(clock) ? 0 : machine->uptime), is_calendar(clock)};
}

long on_clock_gettime(clockid_t clock, timespec* time) {
  *time = timespec_of(read_clock(clock));
  return 0;
}

long on_clock_getres(clockid_t /*clock*/, timespec* resolution) {
  if (resolution) *resolution = {0, 1};
  return 0;
}

long on_gettimeofday(timeval* time, struct timezone* zone) {
  if (time) *time = timeval_of(read_clock(CLOCK_REALTIME));
  if (zone) *zone = {};
  return 0;
}

long on_time(time_t* time) {
  const time_t seconds = read_clock(CLOCK_REALTIME) / 1'000'000;
  if (time) *time = seconds;
  return seconds;
}

long on_clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= 1'000'000'000) return -EINVAL;
  const bool is_absolute = (flags & TIMER_ABSTIME) != 0;
  const Deadline deadline = is_absolute ? Deadline::at(clock, time) : Deadline::after(time);
  if (only_backs_off(deadline)) return on_sched_yield();
  if (wait_until([] { return false; }, deadline) == -ETIMEDOUT) return 0;
  if (left && !is_absolute) *left = timespec_of(deadline.left());
  return -EINTR;
}

long on_nanosleep(const timespec* span, timespec* left) { return on_clock_nanosleep(CLOCK_MONOTONIC, 0, span, left); }

uint64_t read_time_stamp() {
  static uint64_t last = 0;
  constexpr uint64_t least_step = 10;
  last = std::max<uint64_t>(last + least_step, (machine->now + machine->uptime) * 1000);
  return last;
}

}  // namespace klamm::preload
