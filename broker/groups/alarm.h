// A timer whose ringing is noted for a fiber to act on. Arming it anew takes back a ring that nobody has heard yet.
#pragma once

#include <utility>

#include "sim/signal.h"

namespace klamm::broker {

class Alarm {
 public:
  Alarm(sim::Host& host, sim::Signal& bell)
      : timer_(host, sim::TimerKind::deadline, [this, &bell] {
          rang_ = true;
          bell.notify();
        }) {}

  void arm(sim::Duration delay, sim::TimerKind kind = sim::TimerKind::deadline) {
    rang_ = false;
    timer_.arm(delay, kind);
  }
  void cancel() {
    rang_ = false;
    timer_.cancel();
  }
  // True once for each ring.
  bool hear() { return std::exchange(rang_, false); }

 private:
  bool rang_ = false;
  sim::Timer timer_;
};

}  // namespace klamm::broker
