#include "sim/guest/preload/futex.h"

#include <linux/futex.h>

#include "sim/guest/preload/memory.h"
#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

constexpr int no_bucket = -1;

uint64_t futex_tickets = 0;

// Other processes know a futex only by its bucket, since waking in vain is allowed.
int bucket_of(const uint32_t* word, int operation) {
  const int64_t offset = (operation & FUTEX_PRIVATE_FLAG) != 0 ? -1 : offset_in_shared_pages(word);
  return offset < 0 ? no_bucket : static_cast<int>(offset / sizeof *word % Machine::futex_buckets);
}

long futex_wait(const uint32_t* word, uint32_t expected, uint32_t bits, int bucket, Deadline deadline) {
  if (*word != expected) return -EAGAIN;
  Thread& thread = *self;
  thread.futex = {word, bits, ++futex_tickets};
  const uint32_t wakes = bucket == no_bucket ? 0 : machine->futex_wakes[bucket];
  const long result = wait_until(
      [&] {
        if (thread.futex.word == nullptr || bucket == no_bucket) return thread.futex.word == nullptr;
        machine->futex_waiters[bucket].add(machine->slot_of(*channel));
        return machine->futex_wakes[bucket] != wakes;
      },
      deadline);
  thread.futex = {};
  return result == restart_call && deadline.time != Deadline::never ? -EINTR : result;
}

// The longest waiters first.
long futex_wake(const uint32_t* word, uint32_t most, uint32_t bits, int bucket) {
  if (bucket != no_bucket) {
    ++machine->futex_wakes[bucket];
    ++machine->changes;
    machine->futex_waiters[bucket].move_to(machine->roused);
  }
  uint32_t woken = 0;
  for (; woken < most; ++woken) {
    Thread* first = nullptr;
    for (Thread& thread : threads()) {
      const FutexWait& wait = thread.futex;
      if (wait.word == word && (wait.bits & bits) != 0 && (!first || wait.ticket < first->futex.ticket))
        first = &thread;
    }
    if (!first) break;
    first->futex.word = nullptr;
    first->nudge();
  }
  return woken;
}

}  // namespace

long on_futex(const uint32_t* word, int operation, uint32_t value, const timespec* time, const uint32_t* /*other_word*/,
              uint32_t bits) {
  const int bucket = bucket_of(word, operation);
  const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT: return futex_wait(word, value, FUTEX_BITSET_MATCH_ANY, bucket, Deadline::after(time));
    case FUTEX_WAIT_BITSET: return futex_wait(word, value, bits, bucket, Deadline::at(clock, time));
    case FUTEX_WAKE: return futex_wake(word, value, FUTEX_BITSET_MATCH_ANY, bucket);
    case FUTEX_WAKE_BITSET: return futex_wake(word, value, bits, bucket);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE: return futex_wake(word, INT_MAX, FUTEX_BITSET_MATCH_ANY, bucket);
    default: confess(Misdeed::uncontrolled, "uses a futex with priority inheritance");
  }
}

void wake_futex(const uint32_t* word) { futex_wake(word, INT_MAX, FUTEX_BITSET_MATCH_ANY, no_bucket); }

}  // namespace klamm::preload
