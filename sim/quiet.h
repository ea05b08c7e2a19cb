// Decides when nothing but pulses is left in the world, and how far `skip` may then jump.
#pragma once

#include <algorithm>
#include <optional>

#include "sim/event.h"

namespace klamm::sim {

class Timer;
class TimerHeap;

class Quiet {
 public:
  // `at` may lie ahead, for a change that is already on its way.
  void note(Change change, Instant at) {
    if (change != Change::none) last_change_ = std::max(last_change_, at);
    if (change == Change::layout) last_layout_ = std::max(last_layout_, at);
  }

  void set_margins(Duration calm, Duration lead) {
    calm_ = calm;
    lead_ = lead;
  }
  // While there is trouble, the calm must last this much longer.
  void prolong_trouble(Duration by) { longer_trouble_ = by; }

  // Zero unless the world is quiet. `troubled` says that some host is silent or slow, so that chains of
  // timeouts may still be running. `travel` is the longest that a message can be under way.
  Duration allowed_jump(const TimerHeap& timers, Instant now, Instant end, bool troubled, Duration travel);
  // A timer that has not been armed anew since the last change, as of the last `allowed_jump`.
  const Timer* obstacle() const { return obstacle_; }

 private:
  // Long enough for a few of Kafka's backoffs, which stop growing at one second.
  Duration calm_ = 5s;
  Duration lead_ = calm_;
  Duration longer_trouble_{0};
  Instant last_change_;
  Instant last_layout_;
  std::optional<Instant> calm_since_;
  const Timer* obstacle_ = nullptr;
};

}  // namespace klamm::sim
