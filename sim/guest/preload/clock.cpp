// The C library reads clocks without a system call, so these functions are replaced as well as trapped.
#include "sim/guest/preload/clock.h"

#include <cerrno>

#include "sim/guest/preload/machine.h"
#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

// Libraries take a monotonic time near 0 for "long ago", so the machine has been up for a while.
constexpr int64_t uptime = int64_t{1'000'000} * 1'000'000;

bool is_calendar(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

int64_t microseconds_in(const timespec& time) {
  if (time.tv_sec >= Deadline::never / 1'000'000) return Deadline::never;
  return time.tv_sec * 1'000'000 + (time.tv_nsec + 999) / 1000;
}

int64_t read_clock(clockid_t clock) {
  spend_time();
  return channel->now + (is_calendar(clock) ? channel->calendar_offset : uptime);
}

}  // namespace

Deadline Deadline::after(const timespec* span) { return {span ? channel->now + microseconds_in(*span) : never}; }

Deadline Deadline::at(clockid_t clock, const timespec* moment) {
  if (!moment) return {};
  return {microseconds_in(*moment) - (is_calendar(clock) ? 0 : uptime), is_calendar(clock)};
}

long on_clock_gettime(clockid_t clock, timespec* time) {
  *time = timespec_of(read_clock(clock));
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
  if (wait_until([] { return false; }, deadline) == -ETIMEDOUT) return 0;
  if (left && !is_absolute) *left = timespec_of(deadline.left());
  return -EINTR;
}

long on_nanosleep(const timespec* span, timespec* left) { return on_clock_nanosleep(CLOCK_MONOTONIC, 0, span, left); }

int our_clock_gettime(clockid_t clock, timespec* time) KLAMM_REPLACES(clock_gettime);
int our_clock_gettime(clockid_t clock, timespec* time) { return on_clock_gettime(clock, time); }

int our_gettimeofday(timeval* time, struct timezone* zone) KLAMM_REPLACES(gettimeofday);
int our_gettimeofday(timeval* time, struct timezone* zone) { return on_gettimeofday(time, zone); }

time_t our_time(time_t* time) KLAMM_REPLACES(time);
time_t our_time(time_t* time) { return on_time(time); }

int our_timespec_get(timespec* time, int base) KLAMM_REPLACES(timespec_get);
int our_timespec_get(timespec* time, int base) {
  if (base != TIME_UTC) return 0;
  on_clock_gettime(CLOCK_REALTIME, time);
  return base;
}

}  // namespace klamm::preload
