#include "sim/guest/preload/threads.h"

#include <linux/futex.h>
#include <pthread.h>
#include <threads.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>

#include "sim/guest/preload/futex.h"
#include "sim/guest/preload/machine.h"
#include "sim/guest/preload/signals.h"

namespace klamm::preload {
namespace {

constexpr size_t most_threads = 1024;
constexpr uint64_t yield_one_in = 20;
// In microseconds. A thread that polls without rest pays more: librdkafka spins through the last millisecond of a wait.
constexpr int64_t call_cost = 1;
constexpr int64_t restless_call_cost = 20;
constexpr int32_t calls_before_restless = 32;
constexpr int64_t most_time_ahead = 1000;

constinit Thread thread_table[most_threads];
size_t slots_used = 0;
int32_t threads_started = 0;
int32_t threads_live = 0;
// A thread that has passed the baton on and is ending. Its stack is free only once the kernel is done with it.
uint32_t departing = 0;

bool can_run(const Thread& thread) {
  if (thread.state != Thread::State::live) return false;
  const Wait* wait = thread.wait;
  return !wait || wait->deadline.has_passed() || has_signal(thread) || wait->holds(wait->condition);
}

Thread& draw_next() {
  while (true) {
    route_signals();
    Thread* chosen = nullptr;
    uint64_t candidates = 0;
    int64_t earliest = next_alarm();
    for (Thread& thread : threads()) {
      if (can_run(thread)) {
        ++candidates;
        if (candidates == 1 || channel->schedule.below(candidates) == 0) chosen = &thread;
      } else if (thread.wait) {
        earliest = std::min(earliest, thread.wait->deadline.due());
      }
    }
    if (chosen) return *chosen;
    ask(Call::wait, earliest);
  }
}

void set_and_wake(std::atomic<uint32_t>& word, uint32_t value) {
  word.store(value);
  kernel(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
}

void await_set(std::atomic<uint32_t>& word) {
  while (word.load() == 0) kernel(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0);
}

void hand_baton(Thread& next) {
  channel->running_thread = static_cast<int32_t>(next.kernel_id.load());
  set_and_wake(next.baton, 1);
}

void await_baton() {
  await_set(self->baton);
  self->baton.store(0);
  if (departing == 0) return;
  constexpr timespec moment{0, 10'000};
  while (kernel(SYS_tgkill, kernel(SYS_getpid), departing, 0) == 0) kernel(SYS_nanosleep, &moment);
  departing = 0;
}

void reschedule() {
  Thread& next = draw_next();
  if (&next == self) return;
  hand_baton(next);
  await_baton();
}

void yield_now() {
  reschedule();
  take_signals();
}

// Each costs more than the last, or a busy loop would be as slow here as in real time.
void charge_fruitless_poll() {
  self->fruitless_polls = std::min<int32_t>(self->fruitless_polls + 1, most_time_ahead);
  channel->now += self->fruitless_polls;
  spend_time();
}

Thread* claim_slot() {
  // The main thread's slot stays its own.
  Thread* slot = std::find_if(thread_table + std::min<size_t>(slots_used, 1), std::end(thread_table),
                              [](const Thread& thread) { return thread.state == Thread::State::unused; });
  if (slot == std::end(thread_table)) return nullptr;
  slots_used = std::max<size_t>(slots_used, slot - thread_table + 1);
  std::construct_at(slot);
  slot->state = Thread::State::starting;
  slot->id = channel->process_id + threads_started++;
  return slot;
}

void* enter_thread(void* slot) {
  self = static_cast<Thread*>(slot);
  set_and_wake(self->kernel_id, kernel(SYS_gettid));
  await_baton();
  if (self->start) return self->start(self->argument);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): thrd_join takes the result from here
  return reinterpret_cast<void*>(intptr_t{self->c11_start(self->argument)});
}

}  // namespace

thread_local Thread* self = nullptr;

std::span<Thread> threads() { return {thread_table, slots_used}; }

void adopt_main_thread() {
  self = claim_slot();
  self->state = Thread::State::live;
  self->kernel_id = channel->running_thread = static_cast<int32_t>(kernel(SYS_gettid));
  threads_live = 1;
}

long wait_for(const Wait& wait) {
  if (wait.holds(wait.condition)) {
    self->fruitless_polls = 0;
    spend_time();
  } else if (wait.deadline.has_passed()) {
    charge_fruitless_poll();
  } else {
    self->calls_since_rest = self->fruitless_polls = 0;
  }
  while (true) {
    self->wait = &wait;
    reschedule();
    self->wait = nullptr;
    if (wait.holds(wait.condition)) return 0;
    if (const long interruption = take_signals()) return interruption;
    if (wait.deadline.has_passed()) return -ETIMEDOUT;
  }
}

void spend_time() {
  if (!self) return;
  const bool is_restless = self->calls_since_rest >= calls_before_restless;
  if (!is_restless) ++self->calls_since_rest;
  channel->now += is_restless ? restless_call_cost : call_cost;
  if (time_ahead() < most_time_ahead) return;
  ask(Call::wait, channel->now);
  yield_now();
}

void maybe_yield() {
  // With one thread nothing is drawn, so that what an interpreter does as it starts has no effect on the schedule.
  if (self && threads_live > 1 && channel->schedule.below(yield_one_in) == 0) reschedule();
}

long on_sched_yield() {
  charge_fruitless_poll();
  yield_now();
  return 0;
}

long on_exit_thread(int status) {
  if (--threads_live == 0) kernel(SYS_exit_group, status);
  const uint32_t kernel_id = self->kernel_id;
  const bool is_main = self == thread_table;
  self->state = Thread::State::unused;
  if (!is_main) wake_joiners(kernel_id);
  Thread& next = draw_next();
  // The kernel keeps an ended main thread until the process ends.
  departing = is_main ? 0 : kernel_id;
  hand_baton(next);
  return kernel(SYS_exit, status);
}

int our_pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*start)(void*), void* argument)
    KLAMM_REPLACES(pthread_create);

static int start_thread(pthread_t* handle, const pthread_attr_t* attributes, void* (*start)(void*),
                        int (*c11_start)(void*), void* argument) {
  Thread* thread = claim_slot();
  if (!thread) return EAGAIN;
  thread->start = start;
  thread->c11_start = c11_start;
  thread->argument = argument;
  thread->blocked_signals = self->blocked_signals;
  const int error = original<our_pthread_create>("pthread_create")(handle, attributes, enter_thread, thread);
  if (error != 0) {
    thread->state = Thread::State::unused;
    return error;
  }
  await_set(thread->kernel_id);
  thread->state = Thread::State::live;
  ++threads_live;
  return 0;
}

int our_pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*start)(void*), void* argument) {
  return start_thread(handle, attributes, start, nullptr, argument);
}

// The C11 functions do not go through their pthread twins.
int our_thrd_create(thrd_t* handle, thrd_start_t start, void* argument) KLAMM_REPLACES(thrd_create);
int our_thrd_create(thrd_t* handle, thrd_start_t start, void* argument) {
  return start_thread(handle, nullptr, nullptr, start, argument) == 0 ? thrd_success : thrd_error;
}

// A free lock is taken without a system call, and is where races most often show.
int our_pthread_mutex_lock(pthread_mutex_t* mutex) KLAMM_REPLACES(pthread_mutex_lock);
int our_pthread_mutex_lock(pthread_mutex_t* mutex) {
  maybe_yield();
  return original<our_pthread_mutex_lock>("pthread_mutex_lock")(mutex);
}

int our_mtx_lock(mtx_t* mutex) KLAMM_REPLACES(mtx_lock);
int our_mtx_lock(mtx_t* mutex) {
  maybe_yield();
  return original<our_mtx_lock>("mtx_lock")(mutex);
}

int our_pthread_spin_lock(pthread_spinlock_t* lock) KLAMM_REPLACES(pthread_spin_lock);
int our_pthread_spin_lock(pthread_spinlock_t* lock) {
  while (pthread_spin_trylock(lock) != 0) on_sched_yield();
  return 0;
}

}  // namespace klamm::preload
