#include "sim/timer.h"

#include "sim/scheduler.h"
#include "sim/world.h"

namespace klamm::sim {

Timer::Timer(Scheduler& scheduler, TimerKind kind, std::function<void()> callback)
    : scheduler_(scheduler), callback_(std::move(callback)), kind_(kind) {}

Timer::Timer(World& world, TimerKind kind, std::function<void()> callback)
    : Timer(*world.scheduler_, kind, std::move(callback)) {}

Timer::Timer(Host& host, TimerKind kind, std::function<void()> callback)
    : Timer(host.scheduler_, kind, std::move(callback)) {
  host_ = &host;
  incarnation_ = host.ended_incarnations_ + 1;
}

Timer::~Timer() { scheduler_.forget(*this); }

void Timer::arm(Duration delay) {
  if (delay >= forever) {
    cancel();
  } else {
    scheduler_.arm(*this, delay);
  }
}

Duration Timer::remaining() const { return armed_ ? std::max<Duration>(due_ - scheduler_.clock().now, 0s) : forever; }

}  // namespace klamm::sim
