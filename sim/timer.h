// Timers, and what each kind means to `skip`.
//
// `skip` waits until the world is quiet, then moves the clock, and with it every timer that is not a
// deadline, to shortly before the next deadline. A wrong `deadline` only makes `skip` slow; another wrong
// kind can make it differ from waiting. If in doubt while something is amiss (a follower is behind, a
// retry is pending), call Host::note_change, which keeps the world awake for some seconds more.
#pragma once

#include <cstdint>
#include <functional>

#include "sim/time.h"

namespace klamm::sim {

class Host;
class Scheduler;
class World;

enum class TimerKind : uint8_t {
  // Fires at its true time, and counts as a change of state: work that takes time, a delivery or
  // transaction timeout, a delayed rebalance. An idle world must not keep arming these.
  deadline,
  // Periodic work that acts on what has changed: a heartbeat, an auto-commit, the ISR check, a checkpoint.
  // No jump until it has been armed anew after the last change, so arm it once a period, when it fires.
  // It also gets one period to fire before each deadline.
  beat,
  // As `beat`, but it need only fire after a Change::layout: metadata refresh, preferred leader election.
  refresh,
  // Fires unless a sign of life arms it anew: a session, max.poll.interval.ms, a request in flight.
  // No jump until it has been armed anew after the last change.
  timeout,
  // Never holds up a jump: long polls, backoffs, the wait in `poll`, closing idle connections.
  background,
};

// Calls back once, outside any fiber, so the callback must not block; most just notify a Signal.
// It may arm or destroy its own timer. Arming and cancelling are cheap enough for every request.
class Timer {
 public:
  // Belongs to the host's current process: it waits out a pause, and never fires after that process's end.
  Timer(Host& host, TimerKind kind, std::function<void()> callback);
  // Belongs to no host.
  Timer(World& world, TimerKind kind, std::function<void()> callback);
  Timer(Scheduler& scheduler, TimerKind kind, std::function<void()> callback);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  // Replaces any earlier arming. A negative delay counts as none, and `forever` cancels.
  void arm(Duration delay);
  void arm(Duration delay, TimerKind kind) {
    kind_ = kind;
    arm(delay);
  }
  void cancel() { armed_ = false; }
  bool armed() const { return armed_; }
  Duration remaining() const;

 private:
  friend class Scheduler;
  friend class TimerHeap;
  friend class Quiet;

  static constexpr uint32_t not_queued = UINT32_MAX;

  Scheduler& scheduler_;
  Host* host_ = nullptr;
  std::function<void()> callback_;
  Instant due_;
  Instant armed_at_;
  uint64_t order_ = 0;
  uint32_t heap_index_ = not_queued;
  uint32_t incarnation_ = 0;
  TimerKind kind_;
  bool armed_ = false;
};

}  // namespace klamm::sim
