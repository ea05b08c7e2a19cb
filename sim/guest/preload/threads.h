// Runs one thread of the program at a time. Each is a real thread, parked on a futex of its own until it is handed the
// baton. The one that blocks draws its successor by the seed; if there is none, it asks Klamm to let time pass.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "sim/guest/preload/clock.h"

namespace klamm::preload {

// What a system call gives if a signal's handler ran and the call is to be made again.
inline constexpr long restart_call = -512;

struct Wait {
  bool (*holds)(const void* condition);
  const void* condition;
  Deadline deadline;
};

struct FutexWait {
  const uint32_t* word = nullptr;
  uint32_t expected = 0;
  uint32_t bits = 0;
  bool is_shared = false;
  uint64_t ticket = 0;
};

struct Thread {
  enum class State : uint8_t { unused, starting, live };

  State state = State::unused;
  std::atomic<uint32_t> baton = 0;
  std::atomic<uint32_t> kernel_id = 0;
  int32_t id = 0;  // as the program knows it
  const Wait* wait = nullptr;
  FutexWait futex;
  int32_t calls_since_rest = 0;
  int32_t fruitless_polls = 0;
  uint64_t pending_signals = 0;
  uint64_t blocked_signals = 0;
  uint64_t awaited_signals = 0;
  void* (*start)(void*) = nullptr;
  int (*c11_start)(void*) = nullptr;
  void* argument = nullptr;
};

// Null in a thread that is still being born, or that the C library made for itself.
extern thread_local Thread* self;

void adopt_main_thread();
// Some are unused. The first is the main thread.
std::span<Thread> threads();

// Gives 0 once the condition holds, or else -ETIMEDOUT, -EINTR or `restart_call`.
long wait_for(const Wait& wait);
template <class Condition>
long wait_until(const Condition& condition, Deadline deadline = {}) {
  return wait_for(
      {[](const void* erased) { return (*static_cast<const Condition*>(erased))(); }, &condition, deadline});
}

// Charges a little simulated time, so that a loop which polls comes to an end.
void spend_time();
// Sometimes lets another thread go first.
void maybe_yield();

long on_sched_yield();
long on_exit_thread(int status);

}  // namespace klamm::preload
