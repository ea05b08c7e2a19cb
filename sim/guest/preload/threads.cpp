#include "sim/guest/preload/threads.h"

#include <sched.h>

#include <memory>
#include <utility>

#include "sim/guest/preload/futex.h"
#include "sim/guest/preload/signals.h"
#include "sim/guest/preload/timers.h"

namespace klamm::preload {
namespace {

constexpr uint64_t yield_one_in = 20;
constexpr int64_t slack_one_in = 10;
// In microseconds. A thread that polls without rest pays more: librdkafka spins through the last millisecond of a wait.
constexpr int64_t call_cost = 1;
constexpr int64_t restless_call_cost = 20;
constexpr int32_t calls_before_restless = 32;
// So does a process whose threads wake each other without end, as those of the KIP-848 consumer do.
constexpr int64_t calls_before_feverish = 2048;
constexpr int64_t feverish_call_cost = 100;
constexpr int32_t switches_in_an_instant = 10'000;
constexpr int64_t most_time_ahead = 1000;
// Less than a message takes to another host and back. A nap that short needs no word with Klamm.
constexpr int64_t longest_private_nap = 100;
// In a JVM, where their number depends on the compiler and the collector.
constexpr int32_t most_free_reads = 100'000;
constexpr int32_t free_reads_for_a_yield = 1000;
constexpr int32_t free_reads_in_a_microsecond = 64;

// Zeros, so that it takes no room in the library's file.
alignas(Thread) uint8_t thread_memory[most_threads * sizeof(Thread)];
size_t slots_used = 0;
int32_t threads_live = 0;
bool is_jvm = false;
bool has_helpers = false;
Thread* held_up_by_helpers = nullptr;
int64_t time_charged = 0;
int64_t charged_at_last_wait = 0;
int64_t calls_since_idle = 0;
int64_t time_of_last_switch = 0;
int32_t switches_at_that_time = 0;

Thread* thread_table() { return reinterpret_cast<Thread*>(thread_memory); }

// A thread's luck depends on its id and the time alone, so that one more wake-up elsewhere shifts nothing.
uint64_t luck_of(const Thread& thread, uint64_t occasion = 0) {
  return scramble(scramble(machine->schedule_key + machine->now) + thread.id + (occasion << 32));
}

bool can_run(Thread& thread) {
  if (!thread.is_live) return false;
  const Wait* wait = thread.wait;
  if (!wait || wait->deadline.has_passed() || (wait->is_interruptible && has_signal(thread))) return true;
  if (thread.changes_seen == machine->changes) return false;
  if (wait->holds(wait->condition)) return true;
  thread.changes_seen = machine->changes;
  return false;
}

void wait_for_klamm(int64_t until) {
  charged_at_last_wait = time_charged;
  ask(Call::wait, until);
}

void let_time_pass(int64_t until) {
  calls_since_idle = 0;
  machine->roused.remove(machine->slot_of(*channel));
  if (until <= machine->host_time + longest_private_nap) {
    machine->now = until;
  } else {
    wait_for_klamm(until);
  }
}

// One that yields goes on only if no other can.
Thread& pick_next(bool yields) {
  while (true) {
    int64_t earliest = fire_timers();
    route_signals();
    Thread* luckiest = nullptr;
    for (Thread& thread : threads()) {
      if (!can_run(thread)) {
        if (thread.wait) earliest = std::min(earliest, thread.wait->deadline.due() + thread.slack);
      } else if (yields && &thread == self) {
        continue;
      } else if (thread.is_helper) {
        // One that has just blocked may be waiting for the collector.
        if (!held_up_by_helpers && !self->is_helper && !yields && !can_run(*self)) held_up_by_helpers = self;
        return thread;
      } else if (!luckiest || luck_of(thread) > luck_of(*luckiest)) {
        luckiest = &thread;
      }
    }
    if (held_up_by_helpers && can_run(*held_up_by_helpers)) return *std::exchange(held_up_by_helpers, nullptr);
    // A helper that only yields is not done yet.
    if (!yields || !self->is_helper) held_up_by_helpers = nullptr;
    if (luckiest) return *luckiest;
    if (yields) return *self;
    let_time_pass(earliest);
  }
}

void switch_to(Thread& next) {
  if (&next == self) return;
  Thread& last = *std::exchange(self, &next);
  last.thread_data = thread_pointer();
  set_thread_pointer(next.thread_data);
  switch_stacks(&last.stack, next.stack);
  use_own_signal_stack();
}

void charge(int64_t cost) {
  machine->now += cost;
  time_charged += cost;
  if (time_charged - charged_at_last_wait < most_time_ahead) return;
  wait_for_klamm(machine->now);
  switch_to(pick_next(true));
}

// Each costs more than the last, or a busy loop would be as slow here as in real time.
void charge_fruitless_poll() {
  if (self->is_helper && ++self->free_reads < most_free_reads) return;
  self->fruitless_polls = std::min<int32_t>(self->fruitless_polls + 1, most_time_ahead);
  charge(self->fruitless_polls);
  spend_time();
}

// Threads that only pass a lock around would stop the clock, and starve the less lucky.
void count_switch() {
  if (self->is_helper) return;
  if (std::exchange(time_of_last_switch, machine->now) != machine->now) switches_at_that_time = 0;
  if (++switches_at_that_time == switches_in_an_instant) charge(most_time_ahead);
}

void begin_thread() {
  use_own_signal_stack();
  enter_child(self->birth);
}

}  // namespace

Thread* self = nullptr;

std::span<Thread> threads() { return {thread_table(), slots_used}; }

void adopt_main_thread() {
  if (!self) {
    self = std::construct_at(thread_table());
    slots_used = 1;
  }
  for (Thread& thread : threads()) {
    if (&thread != self) std::construct_at(&thread);
  }
  self->is_live = true;
  self->id = channel->id;
  self->pending_signals = 0;
  threads_live = 1;
  held_up_by_helpers = nullptr;
  time_charged = charged_at_last_wait = 0;
}

void note_jvm() { is_jvm = true; }

JvmStage jvm_stage() { return has_helpers ? JvmStage::running : is_jvm ? JvmStage::starting : JvmStage::none; }

bool only_backs_off(Deadline deadline) {
  return self->is_helper && deadline.left() <= most_time_ahead && self->free_reads < most_free_reads / 2;
}

void let_helpers_work() {
  if (!is_jvm || self->is_helper) return;
  for (Thread& thread : threads()) {
    if (!thread.is_helper || !can_run(thread)) continue;
    if (!held_up_by_helpers) held_up_by_helpers = self;
    return switch_to(thread);
  }
}

long wait_for(const Wait& wait) {
  if (wait.holds(wait.condition)) {
    self->fruitless_polls = 0;
    spend_time();
  } else if (wait.deadline.has_passed()) {
    charge_fruitless_poll();
  } else {
    self->free_reads = 0;
    const bool may_be_for_a_helper = is_jvm && self->futex.word && wait.deadline.time == Deadline::never;
    if (!may_be_for_a_helper) self->calls_since_rest = self->fruitless_polls = 0;
    count_switch();
  }
  self->slack = std::min(machine->timer_slack, wait.deadline.left() / slack_one_in);
  while (true) {
    self->wait = &wait;
    self->nudge();
    switch_to(pick_next(false));
    self->wait = nullptr;
    if (wait.holds(wait.condition)) return 0;
    if (const long interruption = wait.is_interruptible ? interruption_by_signal() : 0) return interruption;
    if (wait.deadline.has_passed()) return -ETIMEDOUT;
  }
}

void sleep_for(int64_t span) {
  if (span > 0) wait_for({[](const void* /*condition*/) { return false; }, nullptr, {machine->now + span}, false});
}

void spend_time() {
  if (self->is_helper) return;
  const bool is_restless = self->calls_since_rest >= calls_before_restless;
  if (!is_restless) ++self->calls_since_rest;
  charge(++calls_since_idle > calls_before_feverish && !is_restless ? feverish_call_cost
         : is_restless                                              ? restless_call_cost
                                                                    : call_cost);
}

int64_t spend_time_on_clock() {
  if (is_jvm && self->free_reads < INT32_MAX) ++self->free_reads;
  if (!is_jvm || self->free_reads > most_free_reads) spend_time();
  take_signals_outside_a_call();
  // HotSpot spins on the clock in a handshake, so a helper's clock drifts ahead by itself until it rests.
  return self->is_helper ? self->free_reads / free_reads_in_a_microsecond : 0;
}

int64_t cpu_time() { return time_charged; }

void maybe_yield() {
  // The locks that a JVM takes depend on what it has compiled, and Python takes one for each name in a folder.
  if (!self || threads_live == 1 || is_jvm || self->lists_real_folder) return;
  if (std::exchange(self->last_lock_time, machine->now) != machine->now) self->locks_at_that_time = 0;
  if (luck_of(*self, ++self->locks_at_that_time) % yield_one_in == 0) switch_to(pick_next(true));
}

long start_thread(unsigned long flags, uint64_t stack, int32_t* parent_word, uint32_t* child_word, uint64_t data) {
  Thread* thread =
      std::find_if(thread_table() + 1, thread_table() + slots_used, [](const Thread& each) { return !each.is_live; });
  if (thread == thread_table() + most_threads) return -EAGAIN;
  slots_used = std::max<size_t>(slots_used, thread - thread_table() + 1);
  std::construct_at(thread);
  thread->is_live = true;
  thread->id = ++machine->last_id;
  thread->blocked_signals = self->blocked_signals;
  thread->thread_data = (flags & CLONE_SETTLS) != 0 ? data : thread_pointer();
  thread->stack = prepare_stack(stack, begin_thread);
  std::copy_n(self->call->uc_mcontext.gregs, NGREG, thread->birth);
  std::copy_n(self->name, sizeof self->name, thread->name);
  if ((flags & CLONE_PARENT_SETTID) != 0) *parent_word = thread->id;
  if ((flags & CLONE_CHILD_SETTID) != 0) *child_word = thread->id;
  if ((flags & CLONE_CHILD_CLEARTID) != 0) thread->cleared_at_exit = child_word;
  ++threads_live;
  return thread->id;
}

void name_thread(const char* name) {
  std::strncpy(self->name, name, sizeof self->name - 1);
  constexpr std::string_view helpers[] = {
      "C1 Comp",        "C2 Comp",         "VM Thread", "VM Periodic",    "Sweeper",   "GC Thread",      "Monitor Defl",
      "Service Thread", "Reference Handl", "G1 ",       "Common-Cleaner", "Finalizer", "Notification Th"};
  self->is_helper = is_jvm && std::ranges::any_of(helpers, [](std::string_view prefix) {
                      return std::string_view{self->name}.starts_with(prefix);
                    });
  has_helpers = has_helpers || self->is_helper;
}

long on_set_tid_address(uint32_t* word) {
  self->cleared_at_exit = word;
  return self->id;
}

long on_sched_yield() {
  if (is_jvm && self->free_reads < most_free_reads) {
    self->free_reads += free_reads_for_a_yield;
  } else {
    charge_fruitless_poll();
  }
  switch_to(pick_next(true));
  return 0;
}

long on_exit_thread(int status) {
  if (--threads_live == 0) end_process((status & 0xff) << 8);
  self->is_live = false;
  if (uint32_t* word = self->cleared_at_exit) {
    *word = 0;
    wake_futex(word);
  }
  switch_to(pick_next(false));
  __builtin_unreachable();
}

}  // namespace klamm::preload
