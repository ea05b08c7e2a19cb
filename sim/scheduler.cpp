#include "sim/scheduler.h"

#include <algorithm>

#include "sim/world.h"

namespace klamm::sim {
namespace {

// A fiber whose `catch (...)` swallows Cancelled this often will never end.
constexpr int max_cancellations_ignored = 100;

// std::terminate takes no argument, so its handler finds the fiber here.
thread_local Fiber* unwinding_fiber = nullptr;
std::terminate_handler earlier_terminate = nullptr;

}  // namespace

Fiber::Fiber(Host& fiber_host, std::function<void()> fiber_body, Scheduler& scheduler)
    : host(fiber_host),
      body(std::move(fiber_body)),
      coroutine(&Scheduler::enter, this),
      timeout(fiber_host, TimerKind::deadline, [this, &scheduler] { scheduler.time_out(*this); }),
      finished(fiber_host) {}

Scheduler::Scheduler() {
  [[maybe_unused]] static const bool installed = (earlier_terminate = std::set_terminate(&on_terminate));
}

Scheduler::~Scheduler() = default;

// Cancelled met a destructor that blocks. Leave that fiber for good, rather than abort.
void Scheduler::on_terminate() {
  if (unwinding_fiber) unwinding_fiber->coroutine.suspend();
  earlier_terminate();
  std::abort();
}

void Scheduler::set_budget(uint64_t turns, uint64_t turns_at_one_instant) {
  max_turns_ = turns;
  max_turns_at_one_instant_ = turns_at_one_instant;
}

bool Scheduler::run(const std::function<bool()>* done, Instant end) {
  KLAMM_ASSERT(!current_);
  // `done` dies with its caller, also when a crash unwinds it, and events go on being published.
  struct Forget {
    Scheduler& scheduler;
    ~Forget() { scheduler.done_ = nullptr; }
  } const forget_done{*this};
  done_ = done;
  stopping_ = done && (*done)();
  while (!stopping_ && clock_.now < end) {
    if (!ready_.empty()) {
      Fiber& fiber = *ready_.front();
      ready_.pop_front();
      take_turn(fiber);
    } else if (Timer* timer = timers_.pop_before(end)) {
      fire(*timer);
    } else {
      if (end - clock_.now < forever / 2) clock_.now = end;
      break;
    }
    ++turns_;
    if (turns_ > max_turns_ || turns_ - turns_before_this_instant_ > max_turns_at_one_instant_) throw_exhausted();
    stopping_ = stopping_ || (done && (*done)());
  }
  return stopping_;
}

void Scheduler::throw_exhausted() const {
  if (turns_ > max_turns_) throw BudgetExhausted{fmt::format("the run passed its limit of {} steps", max_turns_)};
  throw BudgetExhausted{fmt::format("the run passed its limit of {} steps at one instant", max_turns_at_one_instant_)};
}

void Scheduler::take_turn(Fiber& fiber) {
  if (fiber.host.paused_) {
    fiber.state = Fiber::State::held;
    held_fibers_.push_back(&fiber);
    return;
  }
  switch_to(fiber);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (ending_) {
    const PendingEnd ending = *std::exchange(ending_, std::nullopt);
    ending.host->end_process(ending.how, ending.reason);
  }
}

void Scheduler::fire(Timer& timer) {
  if (timer.due_ > clock_.now) {
    clock_.now = timer.due_;
    turns_before_this_instant_ = turns_;
  }
  if (timer.host_ && timer.host_->paused_) {
    held_timers_.push_back(&timer);
    return;
  }
  timer.armed_ = false;
  if (timer.host_ && timer.incarnation_ <= timer.host_->ended_incarnations_) return;
  if (timer.kind_ == TimerKind::deadline) note_change(Change::state);
  timer.callback_();
}

void Scheduler::forget(Timer& timer) {
  if (timer.heap_index_ != Timer::not_queued) timers_.remove(timer);
  if (!held_timers_.empty()) std::erase(held_timers_, &timer);
}

Host* Scheduler::jump_if_quiet(Instant end, bool troubled, Duration travel) {
  const Duration jump = quiet_.allowed_jump(timers_, clock_.now, end, troubled, travel);
  if (jump > 0s) {
    clock_.now += jump;
    clock_.skipped += jump;
    timers_.shift_pulses(jump);
  }
  return quiet_.obstacle() ? quiet_.obstacle()->host_ : nullptr;
}

Task Scheduler::spawn(Host& host, std::function<void()> body) {
  check_cancelled();
  Fiber& fiber = *host.fibers_.emplace_back(new Fiber{host, std::move(body), *this});
  make_ready(fiber);
  return Task{fiber};
}

void Scheduler::enter(void* argument) noexcept {
  Fiber& fiber = *static_cast<Fiber*>(argument);
  std::exception_ptr& failure = fiber.host.scheduler_.failure_;
  try {
    fiber.body();
  } catch (const Cancelled&) {
    return;
  } catch (const std::exception& error) {
    if (!fiber.cancelled) failure = std::make_exception_ptr(Crash{fiber.host, error.what()});
  } catch (...) {
    if (!fiber.cancelled) failure = std::make_exception_ptr(Crash{fiber.host, "an exception of unknown type"});
  }
}

void Scheduler::switch_to(Fiber& fiber) {
  Fiber* const resumer = std::exchange(current_, &fiber);
  Fiber* const unwinding_before = std::exchange(unwinding_fiber, nullptr);
  fiber.state = Fiber::State::running;
  fiber.coroutine.resume();
  unwinding_fiber = unwinding_before;
  current_ = resumer;
  // Only a fiber that has finished or is abandoned leaves without saying what it waits for.
  if (fiber.state == Fiber::State::running) retire(fiber);
}

void Scheduler::retire(Fiber& fiber) {
  std::unique_ptr<Fiber> retired{&fiber};
  std::erase(fiber.host.fibers_, &fiber);
  if (fiber.owner) fiber.owner->fiber_ = nullptr;
  fiber.finished.notify();
  if (fiber.coroutine.started() && !fiber.coroutine.finished()) abandoned_.push_back(std::move(retired));
}

void Scheduler::cancel(Fiber& fiber) {
  fiber.cancelled = true;
  switch (fiber.state) {
    case Fiber::State::running: return;
    case Fiber::State::ready: std::erase(ready_, &fiber); break;
    case Fiber::State::held: std::erase(held_fibers_, &fiber); break;
    case Fiber::State::waiting: stop_waiting(fiber); break;
  }
  if (fiber.coroutine.started()) {
    switch_to(fiber);
  } else {
    retire(fiber);
  }
}

void Scheduler::unwind_all(Host& host) {
  KLAMM_ASSERT(!current_);
  while (!host.fibers_.empty()) cancel(*host.fibers_.back());
  release(host);
}

void Scheduler::check_cancelled() {
  if (!current_ || !current_->cancelled) return;
  if (++current_->cancellations_ignored > max_cancellations_ignored) current_->coroutine.suspend();
  unwinding_fiber = current_;
  throw Cancelled{};
}

void Scheduler::block(Fiber& fiber) {
  fiber.coroutine.suspend();
  if (fiber.cancelled) check_cancelled();
}

bool Scheduler::wait(Signal* signal, Duration timeout, TimerKind kind) {
  KLAMM_ASSERT(current_);
  Fiber& fiber = *current_;
  if (fiber.cancelled) check_cancelled();
  if (signal) {
    Fiber** last = &signal->first_waiter_;
    while (*last) last = &(*last)->next_waiter;
    *last = &fiber;
  }
  fiber.awaited = signal;
  fiber.timed_out = false;
  fiber.state = Fiber::State::waiting;
  if (timeout < forever) {
    fiber.timeout.kind_ = kind;
    arm(fiber.timeout, timeout);
  }
  block(fiber);
  return !fiber.timed_out;
}

void Scheduler::stop_waiting(Fiber& fiber) {
  fiber.timeout.cancel();
  if (!fiber.awaited) return;
  Fiber** link = &std::exchange(fiber.awaited, nullptr)->first_waiter_;
  while (*link != &fiber) link = &(*link)->next_waiter;
  *link = std::exchange(fiber.next_waiter, nullptr);
}

void Scheduler::make_ready(Fiber& fiber) {
  fiber.state = Fiber::State::ready;
  ready_.push_back(&fiber);
}

void Scheduler::wake_waiters(Signal& signal) {
  while (Fiber* fiber = signal.first_waiter_) {
    stop_waiting(*fiber);
    make_ready(*fiber);
  }
}

void Scheduler::time_out(Fiber& fiber) {
  stop_waiting(fiber);
  fiber.timed_out = true;
  make_ready(fiber);
}

void Scheduler::yield() {
  KLAMM_ASSERT(current_);
  check_cancelled();
  make_ready(*current_);
  block(*current_);
}

void Scheduler::offer_to_stop() {
  if (!done_ || stopping_ || !(*done_)()) return;
  stopping_ = true;
  if (!current_ || current_->cancelled) return;
  // It goes first when the run goes on, so that its process sees no gap.
  current_->state = Fiber::State::ready;
  ready_.push_front(current_);
  block(*current_);
}

void Scheduler::release(Host& host) {
  std::erase_if(held_fibers_, [&](Fiber* fiber) {
    if (&fiber->host == &host) make_ready(*fiber);
    return &fiber->host == &host;
  });
  std::erase_if(held_timers_, [&](Timer* timer) {
    if (timer->host_ == &host && timer->armed_) arm(*timer, 0s);
    return timer->host_ == &host;
  });
}

}  // namespace klamm::sim
