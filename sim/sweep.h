// A periodic check (retention, expiry, cleaning) that sleeps through the ticks at which it has no work,
// so that `skip` can jump over them.
//
//   while (true) {
//     sweep.wait();
//     expire_what_is_due();
//     if (anything_left) sweep.request_at(earliest_expiry_ms);
//   }
//
// Whoever creates new work calls `request_at` as well. Asking too early is harmless.
#pragma once

#include "sim/signal.h"

namespace klamm::sim {

class Sweep {
 public:
  // Ticks fall `first` from now, and every `period` after that.
  Sweep(Host& host, Duration first, Duration period);
  ~Sweep();

  // Asks for the next tick.
  void request();
  // Asks for the first tick at which the host's calendar reads `calendar_ms` or more. The earliest request
  // wins, and a later one costs only a comparison.
  void request_at(int64_t calendar_ms) {
    if (calendar_ms < requested_ms_) schedule(calendar_ms);
  }
  // Blocks until a requested tick, which uses up all requests.
  void wait();

 private:
  friend class Host;

  void schedule(int64_t calendar_ms);

  Host& host_;
  Instant first_;
  Duration period_;
  int64_t requested_ms_ = INT64_MAX;
  Instant last_tick_ = Instant::min();
  bool ticked_ = false;
  Signal tick_;
  Timer timer_;
};

}  // namespace klamm::sim
