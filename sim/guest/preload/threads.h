// A program's threads take turns on the one thread that the kernel knows of. So a switch costs almost nothing, and a
// fork copies them all. The one that blocks picks its successor by the seed; if there is none, it asks Klamm to let
// time pass.
#pragma once

#include <span>

#include "sim/guest/preload/clock.h"

namespace klamm::preload {

inline constexpr size_t most_threads = 4096;
// What a system call gives if a signal's handler is to run, and the call is then to be made again.
inline constexpr long restart_call = -512;

struct Wait {
  // It is asked again only when Machine::changes has moved, or the thread has been nudged.
  bool (*holds)(const void* condition);
  const void* condition;
  Deadline deadline;
  bool is_interruptible = true;
};

struct FutexWait {
  const uint32_t* word = nullptr;
  uint32_t bits = 0;
  uint64_t ticket = 0;
};

struct Thread {
  void nudge() { changes_seen = UINT64_MAX; }

  bool is_live = false;
  bool is_helper = false;  // of a JVM, whose work the program cannot see
  int32_t id = 0;
  const Wait* wait = nullptr;
  int64_t slack = 0;  // of that wait
  uint64_t changes_seen = 0;
  FutexWait futex;
  uint64_t pending_signals = 0;
  uint64_t blocked_signals = 0;
  uint64_t awaited_signals = 0;

  void* stack = nullptr;  // while it is parked
  uint64_t thread_data = 0;
  stack_t signal_stack{.ss_flags = SS_DISABLE};
  ucontext_t* call = nullptr;  // the system call that it is in
  bool has_mask_to_restore = false;
  uint64_t mask_to_restore = 0;

  int32_t calls_since_rest = 0;
  int32_t fruitless_polls = 0;
  int32_t free_reads = 0;
  bool lists_real_folder = false;  // since its last system call
  int64_t last_lock_time = 0;
  uint64_t locks_at_that_time = 0;
  uint32_t* cleared_at_exit = nullptr;
  char name[16]{};
  gregset_t birth{};
};

extern Thread* self;

// Also after a fork, which leaves only the thread that made it.
void adopt_main_thread();
// Some are not live. The first is the main thread, unless the process was forked by another.
std::span<Thread> threads();
// From now on the compilers and the collector leave no mark on time or on the order of the other threads.
void note_jvm();
// A JVM runs once it has its first helper.
enum class JvmStage : uint8_t { none, starting, running };
JvmStage jvm_stage();
// Whether it is a helper that sleeps only to let another thread get on.
bool only_backs_off(Deadline deadline);
// Called at the end of each system call.
void let_helpers_work();

// Gives 0 once the condition holds, or else -ETIMEDOUT, -EINTR or `restart_call`.
long wait_for(const Wait& wait);
template <class Condition>
long wait_until(const Condition& condition, Deadline deadline = {}) {
  return wait_for(
      {[](const void* erased) { return (*static_cast<const Condition*>(erased))(); }, &condition, deadline});
}
// No signal ends it.
void sleep_for(int64_t span);

// Charges a little simulated time, so that a loop which polls comes to an end.
void spend_time();
// Gives what this thread should add to the clock.
int64_t spend_time_on_clock();
// All that the process has been charged.
int64_t cpu_time();
// Sometimes lets another thread go first.
void maybe_yield();

long start_thread(unsigned long flags, uint64_t stack, int32_t* parent_word, uint32_t* child_word, uint64_t data);
void name_thread(const char* name);
long on_set_tid_address(uint32_t* word);
long on_sched_yield();
long on_exit_thread(int status);

}  // namespace klamm::preload
