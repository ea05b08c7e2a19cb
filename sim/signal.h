// How the fibers of one process wait for each other.
//
//   while (queue.empty()) arrived.wait();
//
// Fibers switch only where they block, so checking and then waiting needs no lock.
#pragma once

#include "sim/timer.h"

namespace klamm::sim {

struct Fiber;

// Like a condition variable, it remembers nothing: a notification with no waiter is lost.
class Signal {
 public:
  explicit Signal(Host& host) : host_(host) {}
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  // Wakes those still waiting.
  ~Signal() { notify(); }

  void wait();
  // False if the time ran out.
  bool wait_for(Duration timeout, TimerKind kind);
  // Makes every waiter ready, in the order that they came. Never blocks, so timer callbacks may call it.
  void notify() {
    if (first_waiter_) wake_all();
  }

 private:
  friend class Scheduler;

  void wake_all();

  Host& host_;
  Fiber* first_waiter_ = nullptr;
};

// For the rare section that blocks midway and must not be entered twice. Works with std::lock_guard.
class Mutex {
 public:
  explicit Mutex(Host& host) : released_(host) {}

  void lock() {
    while (locked_) released_.wait();
    locked_ = true;
  }
  void unlock() {
    locked_ = false;
    released_.notify();
  }
  bool locked() const { return locked_; }

 private:
  Signal released_;
  bool locked_ = false;
};

}  // namespace klamm::sim
