#include "sim/quiet.h"

#include "sim/timer_heap.h"

namespace klamm::sim {
namespace {

// Long enough for a client to time out on each silent broker in turn.
constexpr Duration calm_when_troubled = 10min;

}  // namespace

Duration Quiet::allowed_jump(const TimerHeap& timers, Instant now, Instant end, bool troubled, Duration travel) {
  // A heartbeat that was under way when its sender died still resets the session, so it must not count.
  const Duration grace = 100ms + 2 * travel;
  Instant next_deadline = end;
  Duration longest_beat = lead_;
  obstacle_ = nullptr;
  timers.for_each_armed([&](const Timer& timer) {
    if (timer.kind_ == TimerKind::background) return;
    if (timer.kind_ == TimerKind::deadline) {
      next_deadline = std::min(next_deadline, timer.due_);
      return;
    }
    if (timer.kind_ == TimerKind::beat) longest_beat = std::max(longest_beat, timer.due_ - timer.armed_at_);
    const Instant since = timer.kind_ == TimerKind::refresh ? last_layout_ : last_change_;
    if (timer.armed_at_ < since + grace) obstacle_ = &timer;
  });

  if (obstacle_ || now < last_change_) {
    calm_since_.reset();
    return 0s;
  }
  if (!calm_since_ || *calm_since_ < last_change_) calm_since_ = now;
  if (now - *calm_since_ < (troubled ? std::max(calm_when_troubled + longer_trouble_, calm_) : calm_)) return 0s;
  // Each beat fires once more before the deadline, so that an auto-commit renews an offset before it can expire.
  return std::max<Duration>(0s, next_deadline - now - longest_beat - grace - 1s);
}

}  // namespace klamm::sim
