#include "sim/signal.h"

#include "sim/scheduler.h"

namespace klamm::sim {

void Signal::wait() { host_.scheduler_.wait(this, forever, TimerKind::background); }

bool Signal::wait_for(Duration timeout, TimerKind kind) { return host_.scheduler_.wait(this, timeout, kind); }

void Signal::wake_all() { host_.scheduler_.wake_waiters(*this); }

}  // namespace klamm::sim
