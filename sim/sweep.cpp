#include "sim/sweep.h"

#include <algorithm>

#include "sim/host.h"

namespace klamm::sim {

Sweep::Sweep(Host& host, Duration first, Duration period)
    : host_(host),
      first_(host.now() + first),
      period_(std::max<Duration>(period, 1ms)),
      tick_(host),
      timer_(host, TimerKind::deadline, [this] {
        last_tick_ = host_.now();
        ticked_ = true;
        tick_.notify();
      }) {
  host.sweeps_.push_back(this);
}

Sweep::~Sweep() { std::erase(host_.sweeps_, this); }

void Sweep::request() { request_at(0); }

void Sweep::schedule(int64_t calendar_ms) {
  requested_ms_ = calendar_ms;
  const int64_t now_ms = host_.calendar_ms();
  const Duration delay = millis(std::max(calendar_ms, now_ms) - now_ms);
  if (ticked_) return;
  const Instant earliest = std::max(host_.now() + delay, last_tick_ + 1us);
  const int64_t ticks = earliest <= first_ ? 0 : (earliest - first_ + period_ - 1us) / period_;
  timer_.arm(first_ + ticks * period_ - host_.now());
}

void Sweep::wait() {
  while (!ticked_) tick_.wait();
  ticked_ = false;
  requested_ms_ = INT64_MAX;
}

}  // namespace klamm::sim
