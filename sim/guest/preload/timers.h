// Alarms, POSIX timers and timerfds.
#pragma once

#include <csignal>

#include "sim/guest/preload/clock.h"

namespace klamm::preload {

// Fires those that are due. Gives when the next one is.
int64_t fire_timers();
// A fork inherits only the timerfds.
void forget_signal_timers();

long on_alarm(unsigned seconds);
long on_setitimer(int which, const itimerval* timer, itimerval* old);
long on_getitimer(int which, itimerval* timer);
long on_timer_create(clockid_t clock, const sigevent* event, int* id);
long on_timer_settime(int id, int flags, const itimerspec* times, itimerspec* old);
long on_timer_gettime(int id, itimerspec* times);
long on_timer_delete(int id);
long on_timerfd_create(clockid_t clock, int flags);
long on_timerfd_settime(int descriptor, int flags, const itimerspec* times, itimerspec* old);
long on_timerfd_gettime(int descriptor, itimerspec* times);

}  // namespace klamm::preload
