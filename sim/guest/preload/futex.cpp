#include "sim/guest/preload/futex.h"

#include <linux/futex.h>

#include <cerrno>

#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

uint64_t futex_tickets = 0;

long futex_wait(const FutexWait& wait, Deadline deadline) {
  if (*wait.word != wait.expected) return -EAGAIN;
  Thread& thread = *self;
  thread.futex = wait;
  thread.futex.ticket = ++futex_tickets;
  const long result = wait_until([&] { return thread.futex.word == nullptr; }, deadline);
  // A wake that came while a signal's handler ran must not be lost.
  const bool was_woken = thread.futex.word == nullptr;
  thread.futex = {};
  if (was_woken) return 0;
  return result == restart_call && deadline.time != Deadline::never ? -EINTR : result;
}

// The longest waiters first.
long futex_wake(const uint32_t* word, uint32_t most, uint32_t bits) {
  uint32_t woken = 0;
  for (; woken < most; ++woken) {
    FutexWait* first = nullptr;
    for (Thread& thread : threads()) {
      FutexWait& wait = thread.futex;
      if (wait.word == word && (wait.bits & bits) != 0 && (!first || wait.ticket < first->ticket)) first = &wait;
    }
    if (!first) break;
    first->word = nullptr;
  }
  return woken;
}

}  // namespace

long on_futex(const uint32_t* word, int operation, uint32_t value, const timespec* time, const uint32_t* /*other_word*/,
              uint32_t bits) {
  const bool is_shared = (operation & FUTEX_PRIVATE_FLAG) == 0;
  const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT: return futex_wait({word, value, FUTEX_BITSET_MATCH_ANY, is_shared}, Deadline::after(time));
    case FUTEX_WAIT_BITSET: return futex_wait({word, value, bits, is_shared}, Deadline::at(clock, time));
    case FUTEX_WAKE: return futex_wake(word, value, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET: return futex_wake(word, value, bits);
    default: confess(Misdeed::uncontrolled, "uses a futex with priority inheritance or requeueing");
  }
}

void wake_joiners(uint32_t kernel_id) {
  for (Thread& thread : threads()) {
    if (thread.futex.is_shared && thread.futex.expected == kernel_id) thread.futex.word = nullptr;
  }
}

}  // namespace klamm::preload
