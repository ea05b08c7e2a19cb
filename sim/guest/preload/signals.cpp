#include "sim/guest/preload/signals.h"

#include <unistd.h>

#include <bit>
#include <utility>

namespace klamm::preload {
namespace {

constexpr int last_signal = 64;
constexpr uintptr_t by_default = 0;
constexpr uintptr_t ignored = 1;
constexpr uint64_t never_blocked = signal_bit(SIGKILL) | signal_bit(SIGSTOP);
// There is no job control.
constexpr uint64_t harmless = signal_bit(SIGCHLD) | signal_bit(SIGURG) | signal_bit(SIGWINCH) | signal_bit(SIGCONT) |
                              signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU);
constexpr int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

constinit SignalAction actions[last_signal + 1];
RealHandler trap_handler = nullptr;
void* real_signal_stack = nullptr;

int lowest_of(uint64_t signals) { return std::countr_zero(signals) + 1; }

void catch_really(int signal, RealHandler handler, unsigned long flags) {
  const SignalAction action{reinterpret_cast<uintptr_t>(handler),
                            SA_SIGINFO | SA_NODEFER | SignalAction::has_restorer | (flags & SA_ONSTACK),
                            return_from_signal};
  kernel(SYS_rt_sigaction, signal, &action, nullptr, sizeof action.mask);
}

// It may leave by a long jump.
void call_handler(int signal, siginfo_t* info, ucontext_t& context) {
  const SignalAction action = actions[signal];
  const uint64_t before =
      std::exchange(self->has_mask_to_restore, false) ? self->mask_to_restore : self->blocked_signals;
  self->blocked_signals |= (action.mask | ((action.flags & SA_NODEFER) != 0 ? 0 : signal_bit(signal))) & ~never_blocked;
  if ((action.flags & SA_RESETHAND) != 0) actions[signal] = {};
  from_word<RealHandler>(static_cast<long>(action.handler))(signal, info, &context);
  self->blocked_signals = before;
  // The kernel would make a mask that the handler left here the real one.
  context.uc_sigmask.__val[0] = 0;
}

void on_fault(int signal, siginfo_t* info, void* interrupted) {
  ucontext_t& context = *static_cast<ucontext_t*>(interrupted);
  if (const int length = signal == SIGSEGV && info->si_code == SI_KERNEL ? time_stamp_read_at(context) : 0) {
    const uint64_t stamp = read_time_stamp();
    greg_t* registers = context.uc_mcontext.gregs;
    registers[REG_RAX] = static_cast<greg_t>(stamp & UINT32_MAX);
    registers[REG_RDX] = static_cast<greg_t>(stamp >> 32);
    if (length == 3) registers[REG_RCX] = 0;
    registers[REG_RIP] += length;
    return;
  }
  if (actions[signal].handler <= ignored) end_process(signal);
  call_handler(signal, info, context);
}

// The next whose handler is to run, or 0. It drops those that are ignored, and dies of those that are deadly.
int next_handled() {
  route_signals();
  while (has_signal(*self)) {
    const int signal = lowest_of(self->pending_signals & ~self->blocked_signals);
    const uintptr_t handler = actions[signal].handler;
    if (handler > ignored) return signal;
    if (handler == by_default && (signal_bit(signal) & harmless) == 0) end_process(signal);
    self->pending_signals &= ~signal_bit(signal);
  }
  return 0;
}

// The C library's own handlers listen only to their own process.
siginfo_t info_for(int signal) {
  siginfo_t info{};
  info.si_signo = signal;
  info.si_code = SI_TKILL;
  info.si_pid = channel->id;
  return info;
}

}  // namespace

void take_over_signals(RealHandler on_trap) {
  trap_handler = on_trap;
  catch_really(SIGSYS, on_trap, 0);
  for (const int signal : faults) catch_really(signal, on_fault, 0);
  self->blocked_signals = channel->heritage.blocked_signals;
  for (int signal = 1; signal <= last_signal; ++signal) {
    if ((channel->heritage.ignored_signals & signal_bit(signal)) != 0) actions[signal].handler = ignored;
  }
}

void keep_signals_for_exec() {
  channel->signals |= std::exchange(self->pending_signals, 0);
  channel->heritage.blocked_signals = self->blocked_signals;
  channel->heritage.ignored_signals = 0;
  for (int signal = 1; signal <= last_signal; ++signal) {
    if (actions[signal].handler == ignored) channel->heritage.ignored_signals |= signal_bit(signal);
  }
}

void route_signals() {
  if (channel->signals == 0) return;
  if ((channel->signals & signal_bit(SIGKILL)) != 0) end_process(SIGKILL);
  for (Thread& thread : threads()) {
    const uint64_t taken = channel->signals & (~thread.blocked_signals | thread.awaited_signals);
    if (!thread.is_live || taken == 0) continue;
    thread.pending_signals |= taken;
    thread.nudge();
    channel->signals &= ~taken;
  }
}

long interruption_by_signal() {
  const int signal = next_handled();
  if (signal == 0) return 0;
  return (actions[signal].flags & SA_RESTART) != 0 ? restart_call : -EINTR;
}

void run_handlers(ucontext_t& context) {
  while (true) {
    if (const int signal = next_handled()) {
      self->pending_signals &= ~signal_bit(signal);
      siginfo_t info = info_for(signal);
      call_handler(signal, &info, context);
    } else if (std::exchange(self->has_mask_to_restore, false)) {
      self->blocked_signals = self->mask_to_restore;
    } else {
      return;
    }
  }
}

// A handler needs the context that only a trap has, and the C library's calls are trapped.
void take_signals_outside_a_call() {
  if (has_signal(*self)) syscall(SYS_getpid);
}

void block_during_call(const uint64_t* signals) {
  if (!signals) return;
  self->has_mask_to_restore = true;
  self->mask_to_restore = std::exchange(self->blocked_signals, *signals & ~never_blocked);
}

void use_own_signal_stack() {
  const stack_t& stack = self->signal_stack;
  if (std::exchange(real_signal_stack, stack.ss_sp) != stack.ss_sp) kernel(SYS_sigaltstack, &stack, nullptr);
}

int take_signal_among(uint64_t signals) {
  for (uint64_t* pending : {&self->pending_signals, &channel->signals}) {
    if ((*pending & signals) == 0) continue;
    const int signal = lowest_of(*pending & signals);
    *pending &= ~signal_bit(signal);
    return signal;
  }
  return 0;
}

long on_sigaction(int signal, const SignalAction* action, SignalAction* old) {
  if (signal < 1 || signal > last_signal || (action && (signal_bit(signal) & never_blocked) != 0)) return -EINVAL;
  const SignalAction before = action ? std::exchange(actions[signal], *action) : actions[signal];
  if (old) *old = before;
  if (!action) return 0;
  const SignalAction& now = actions[signal];
  if (std::ranges::count(faults, signal) > 0) catch_really(signal, on_fault, now.flags);
  // Go's runtime shows itself so. A goroutine's stack is too small for a trap.
  if (signal == SIGURG && (now.flags & SA_ONSTACK) != 0) catch_really(SIGSYS, trap_handler, SA_ONSTACK);
  if (signal == SIGCHLD) channel->heritage.reaps_no_child = now.handler == ignored || (now.flags & SA_NOCLDWAIT) != 0;
  if (now.handler == ignored) take_signal_among(signal_bit(signal));
  return 0;
}

long on_sigprocmask(int how, const uint64_t* change, uint64_t* old) {
  const uint64_t before = self->blocked_signals;
  if (change) {
    if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return -EINVAL;
    const uint64_t mask = how == SIG_BLOCK ? before | *change : how == SIG_UNBLOCK ? before & ~*change : *change;
    self->blocked_signals = mask & ~never_blocked;
  }
  if (old) *old = before;
  return 0;
}

// The kernel takes the new stack from the trap's context, as the trap ends.
long on_sigaltstack(const stack_t* stack, stack_t* old) {
  const stack_t before = self->signal_stack;
  if (stack) {
    const bool ends = (stack->ss_flags & SS_DISABLE) != 0;
    self->signal_stack = ends ? stack_t{.ss_flags = SS_DISABLE} : stack_t{stack->ss_sp, 0, stack->ss_size};
    self->call->uc_stack = self->signal_stack;
    real_signal_stack = self->signal_stack.ss_sp;
  }
  if (old) *old = before;
  return 0;
}

long on_tkill(int thread_id, int signal) {
  if (signal < 0 || signal > last_signal) return -EINVAL;
  if (signal == SIGKILL) end_process(SIGKILL);
  for (Thread& thread : threads()) {
    if (!thread.is_live || thread.id != thread_id) continue;
    if (signal != 0) thread.pending_signals |= signal_bit(signal);
    ++machine->changes;
    return 0;
  }
  return -ESRCH;
}

long on_tgkill(int process, int thread_id, int signal) {
  return process == channel->id ? on_tkill(thread_id, signal) : -ESRCH;
}

long on_pause() {
  wait_until([] { return false; });
  return -EINTR;
}

long on_sigsuspend(const uint64_t* signals) {
  block_during_call(signals);
  return on_pause();
}

long on_sigtimedwait(const uint64_t* signals, siginfo_t* info, const timespec* span) {
  Thread& thread = *self;
  thread.awaited_signals = *signals;
  const long result =
      wait_until([&] { return (thread.pending_signals & thread.awaited_signals) != 0; }, Deadline::after(span));
  thread.awaited_signals = 0;
  if (result != 0) return result == -ETIMEDOUT ? -EAGAIN : -EINTR;
  const int signal = take_signal_among(*signals);
  if (info) *info = info_for(signal);
  return signal;
}

long on_sigpending(uint64_t* signals) {
  *signals = channel->signals | self->pending_signals;
  return 0;
}

}  // namespace klamm::preload
