// The program's clocks, in microseconds.
#pragma once

#include <sys/time.h>

#include <ctime>

#include "sim/guest/preload/link.h"

namespace klamm::preload {

struct Deadline {
  static constexpr int64_t never = INT64_MAX / 4;

  // Null is never.
  static Deadline after(const timespec* span);
  static Deadline at(clockid_t clock, const timespec* moment);
  // Negative is never.
  static Deadline after_ms(int span) { return {span < 0 ? never : machine->now + int64_t{span} * 1000}; }

  // By the monotonic clock. One that was set by the calendar moves when the calendar is skewed.
  int64_t due() const { return time - (by_calendar ? machine->calendar_offset : 0); }
  bool has_passed() const { return due() <= machine->now; }
  int64_t left() const { return has_passed() ? 0 : due() - machine->now; }

  int64_t time = never;
  bool by_calendar = false;
};

inline timespec timespec_of(int64_t time) { return {time / 1'000'000, time % 1'000'000 * 1000}; }
inline timeval timeval_of(int64_t time) { return {time / 1'000'000, time % 1'000'000}; }
inline timespec timespec_of(const timeval& time) { return {time.tv_sec, time.tv_usec * 1000}; }
int64_t microseconds_in(const timespec& time);
bool is_calendar(clockid_t clock);

long on_clock_gettime(clockid_t clock, timespec* time);
long on_clock_getres(clockid_t clock, timespec* resolution);
long on_gettimeofday(timeval* time, struct timezone* zone);
long on_time(time_t* time);
long on_clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left);
long on_nanosleep(const timespec* span, timespec* left);
// In place of the processor's, in nanoseconds.
uint64_t read_time_stamp();

}  // namespace klamm::preload
