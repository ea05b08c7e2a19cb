#include "sim/guest/preload/timers.h"

#include "sim/guest/preload/descriptors.h"
#include "sim/guest/preload/signals.h"

namespace klamm::preload {
namespace {

struct SignalTimer {
  bool is_used = false;
  int signal = 0;
  int thread_id = 0;
  Timing timing;
};

// The first is the alarm.
constinit SignalTimer signal_timers[64];
int signal_timers_used = 1;
bool has_timer_files = false;

Deadline deadline_of(const Timing& timing) {
  return timing.due == 0 ? Deadline{} : Deadline{timing.due, timing.is_date};
}

// Gives how often it has expired.
int64_t advance(Timing& timing) {
  const int64_t late = machine->now - deadline_of(timing).due();
  if (late < 0) return 0;
  const int64_t times = timing.interval == 0 ? 1 : late / timing.interval + 1;
  timing.due = timing.interval == 0 ? 0 : timing.due + times * timing.interval;
  return times;
}

itimerspec times_of(const Timing& timing) {
  return {timespec_of(timing.interval), timespec_of(timing.due == 0 ? 0 : deadline_of(timing).left())};
}

long set_times(Timing& timing, int flags, const itimerspec& times, itimerspec* old) {
  const itimerspec before = times_of(timing);
  const Deadline deadline = (flags & TIMER_ABSTIME) != 0
                                ? Deadline::at(timing.by_calendar ? CLOCK_REALTIME : CLOCK_MONOTONIC, &times.it_value)
                                : Deadline::after(&times.it_value);
  timing.due = microseconds_in(times.it_value) == 0 ? 0 : std::max<int64_t>(deadline.time, 1);
  timing.is_date = deadline.by_calendar;
  timing.interval = microseconds_in(times.it_interval);
  if (old) *old = before;
  return 0;
}

SignalTimer* find_timer(int id) {
  return id > 0 && id < signal_timers_used && signal_timers[id].is_used ? &signal_timers[id] : nullptr;
}

Object* timer_behind(int descriptor) {
  Object* object = object_of(descriptor);
  return object && object->kind == Kind::timer ? object : nullptr;
}

}  // namespace

int64_t fire_timers() {
  int64_t next = Deadline::never;
  for (SignalTimer& timer : std::span{signal_timers, size_t(signal_timers_used)}) {
    if (advance(timer.timing) > 0 && timer.signal != 0) {
      if (timer.thread_id == 0 || on_tkill(timer.thread_id, timer.signal) != 0) machine->signal(*channel, timer.signal);
    }
    next = std::min(next, deadline_of(timer.timing).due());
  }
  for (ObjectId id = 1; has_timer_files && id < machine->objects_used; ++id) {
    Object& object = machine->object(id);
    if (object.kind != Kind::timer) continue;
    if (const int64_t times = advance(object.timing)) {
      object.count += times;
      machine->touch(id);
    }
    next = std::min(next, deadline_of(object.timing).due());
  }
  return next;
}

void forget_signal_timers() { std::ranges::fill(signal_timers, SignalTimer{}); }

// Computing takes no time, so a timer on CPU time never fires.
long on_setitimer(int which, const itimerval* timer, itimerval* old) {
  const itimerval wanted = timer ? *timer : itimerval{};
  if (old) on_getitimer(which, old);
  if (which != ITIMER_REAL) return 0;
  signal_timers[0].signal = SIGALRM;
  return set_times(signal_timers[0].timing, 0, {timespec_of(wanted.it_interval), timespec_of(wanted.it_value)},
                   nullptr);
}

long on_getitimer(int which, itimerval* timer) {
  const itimerspec times = which == ITIMER_REAL ? times_of(signal_timers[0].timing) : itimerspec{};
  *timer = {timeval_of(microseconds_in(times.it_interval)), timeval_of(microseconds_in(times.it_value))};
  return 0;
}

long on_alarm(unsigned seconds) {
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  itimerval old{};
  on_setitimer(ITIMER_REAL, &timer, &old);
  return old.it_value.tv_sec + (old.it_value.tv_usec > 0 ? 1 : 0);
}

long on_timer_create(clockid_t clock, const sigevent* event, int* id) {
  // The C library starts a thread at each signal that carries a pointer, and signals here carry nothing.
  if (event && event->sigev_signo == __SIGRTMIN) confess(Misdeed::uncontrolled, "uses timer_create with SIGEV_THREAD");
  if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID || clock < 0) return -EINVAL;
  SignalTimer* timer =
      std::find_if(signal_timers + 1, std::end(signal_timers), [](const SignalTimer& each) { return !each.is_used; });
  if (timer == std::end(signal_timers)) return -EAGAIN;
  *timer = {true, !event ? SIGALRM : event->sigev_notify == SIGEV_NONE ? 0 : event->sigev_signo};
  if (event && event->sigev_notify == SIGEV_THREAD_ID) timer->thread_id = event->_sigev_un._tid;
  timer->timing.by_calendar = is_calendar(clock);
  *id = static_cast<int>(timer - signal_timers);
  signal_timers_used = std::max(signal_timers_used, *id + 1);
  return 0;
}

long on_timer_settime(int id, int flags, const itimerspec* times, itimerspec* old) {
  SignalTimer* timer = find_timer(id);
  return timer ? set_times(timer->timing, flags, *times, old) : -EINVAL;
}

long on_timer_gettime(int id, itimerspec* times) {
  const SignalTimer* timer = find_timer(id);
  if (timer) *times = times_of(timer->timing);
  return timer ? 0 : -EINVAL;
}

long on_timer_delete(int id) {
  SignalTimer* timer = find_timer(id);
  if (timer) *timer = {};
  return timer ? 0 : -EINVAL;
}

long on_timerfd_create(clockid_t clock, int flags) {
  const long descriptor = open_object(Kind::timer, flags);
  if (descriptor >= 0) object_of(static_cast<int>(descriptor))->timing.by_calendar = is_calendar(clock);
  return descriptor;
}

long on_timerfd_settime(int descriptor, int flags, const itimerspec* times, itimerspec* old) {
  Object* timer = timer_behind(descriptor);
  if (!timer) return -EINVAL;
  has_timer_files = true;
  timer->count = 0;
  return set_times(timer->timing, flags, *times, old);
}

long on_timerfd_gettime(int descriptor, itimerspec* times) {
  const Object* timer = timer_behind(descriptor);
  if (timer) *times = times_of(timer->timing);
  return timer ? 0 : -EINVAL;
}

}  // namespace klamm::preload
