// Runs fibers and timers, one at a time, in an order that depends on nothing but the seed.
#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "sim/coroutine.h"
#include "sim/events.h"
#include "sim/host.h"
#include "sim/quiet.h"
#include "sim/timer_heap.h"

namespace klamm::sim {

struct Fiber {
  enum class State : uint8_t { ready, held, running, waiting };

  Fiber(Host& fiber_host, std::function<void()> fiber_body, Scheduler& scheduler);

  Host& host;
  std::function<void()> body;
  Coroutine coroutine;
  Timer timeout;
  Signal finished;
  Task* owner = nullptr;
  Signal* awaited = nullptr;
  Fiber* next_waiter = nullptr;
  State state = State::ready;
  bool timed_out = false;
  bool cancelled = false;
  int cancellations_ignored = 0;
};

class Scheduler {
 public:
  Scheduler();
  ~Scheduler();

  const Clock& clock() const { return clock_; }
  void note_change(Change change, Duration ahead = 0s) { quiet_.note(change, clock_.now + ahead); }

  // Runs what is due before `end`, unless `done` (if any) holds first.
  bool run(const std::function<bool()>* done, Instant end);
  Instant next_due() { return ready_.empty() ? timers_.first_due() : clock_.now; }
  // Jumps toward `end`, if the world is quiet. Otherwise returns what keeps it awake, if that is a host's timer.
  Host* jump_if_quiet(Instant end, bool troubled, Duration travel);
  Quiet& quiet() { return quiet_; }
  void set_budget(uint64_t turns, uint64_t turns_at_one_instant);
  bool inside_fiber() const { return current_ != nullptr; }

  void arm(Timer& timer, Duration delay) {
    timer.armed_ = true;
    timer.armed_at_ = clock_.now;
    timer.due_ = clock_.now + std::max<Duration>(delay, 0s);
    timer.order_ = ++armings_;
    timers_.update(timer);
  }
  void forget(Timer& timer);

  Task spawn(Host& host, std::function<void()> body);
  void cancel(Fiber& fiber);
  // Blocks the current fiber until `signal` (if any) is notified or the time runs out, which gives false.
  bool wait(Signal* signal, Duration timeout, TimerKind kind);
  void wake_waiters(Signal& signal);
  void time_out(Fiber& fiber);
  void yield();
  // Throws Cancelled if the current fiber is being unwound.
  void check_cancelled();
  // After an event: freezes the current fiber and ends the run, if the run is now done.
  void offer_to_stop();
  // Has the loop end this process once the current fiber is off the stack.
  void end_soon(Host& host, Ending how, Name reason) { ending_ = {&host, how, reason}; }
  void unwind_all(Host& host);
  // Lets go of what came due during the host's pause.
  void release(Host& host);

  static void enter(void* fiber) noexcept;

 private:
  struct PendingEnd {
    Host* host;
    Ending how;
    Name reason;
  };

  void make_ready(Fiber& fiber);
  // After a switch of stacks the processor mispredicts each return, so the calls around one are kept few.
  [[gnu::always_inline]] inline void take_turn(Fiber& fiber);
  [[gnu::always_inline]] inline void switch_to(Fiber& fiber);
  [[gnu::always_inline]] inline void block(Fiber& fiber);
  void fire(Timer& timer);
  void retire(Fiber& fiber);
  [[noreturn]] void throw_exhausted() const;
  static void stop_waiting(Fiber& fiber);
  [[noreturn]] static void on_terminate();

  Clock clock_;
  Quiet quiet_;
  TimerHeap timers_;
  uint64_t armings_ = 0;
  std::deque<Fiber*> ready_;
  std::vector<Fiber*> held_fibers_;
  std::vector<Timer*> held_timers_;
  // They could not be unwound. Others may still point into their stacks.
  std::vector<std::unique_ptr<Fiber>> abandoned_;
  Fiber* current_ = nullptr;
  const std::function<bool()>* done_ = nullptr;
  bool stopping_ = false;
  std::optional<PendingEnd> ending_;
  std::exception_ptr failure_;
  uint64_t turns_ = 0;
  uint64_t turns_before_this_instant_ = 0;
  uint64_t max_turns_ = UINT64_MAX;
  uint64_t max_turns_at_one_instant_ = 50'000'000;
};

}  // namespace klamm::sim
