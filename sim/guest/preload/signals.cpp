#include "sim/guest/preload/signals.h"

#include <bit>
#include <cerrno>

namespace klamm::preload {
namespace {

constexpr int last_signal = 64;
constexpr uint64_t never_blocked = signal_bit(SIGSYS) | signal_bit(SIGKILL) | signal_bit(SIGSTOP);

Deadline alarm_time;
timeval alarm_interval{};

int take_lowest(uint64_t& pending, uint64_t among) {
  const int signal = std::countr_zero(pending & among) + 1;
  pending &= ~signal_bit(signal);
  return signal;
}

void set_alarm(const timeval& span) {
  const timespec precise = timespec_of(span);
  alarm_time = Deadline::after(timerisset(&span) ? &precise : nullptr);
}

void set_real_mask(uint64_t mask) {
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
  if (self) self->blocked_signals = mask;
}

siginfo_t info_for(int signal) {
  siginfo_t info{};
  info.si_signo = signal;
  info.si_code = SI_TKILL;
  info.si_pid = channel->process_id;
  return info;
}

long post(uint64_t& pending, int signal) {
  if (signal < 0 || signal > last_signal) return -EINVAL;
  if (signal != 0) pending |= signal_bit(signal);
  return 0;
}

}  // namespace

int64_t next_alarm() { return alarm_time.due(); }

void route_signals() {
  if (alarm_time.has_passed()) {
    channel->signals |= signal_bit(SIGALRM);
    set_alarm(alarm_interval);
  }
  if (channel->signals == 0) return;
  for (Thread& thread : threads()) {
    if (thread.state != Thread::State::live) continue;
    const uint64_t taken = channel->signals & (~thread.blocked_signals | thread.awaited_signals);
    thread.pending_signals |= taken;
    channel->signals &= ~taken;
  }
}

long take_signals() {
  long interruption = 0;
  route_signals();
  while (has_signal(*self)) {
    const uint64_t blocked = self->blocked_signals;
    const int signal = take_lowest(self->pending_signals, ~blocked);
    SignalAction action;
    kernel(SYS_rt_sigaction, signal, nullptr, &action, sizeof action.mask);
    const siginfo_t info = info_for(signal);
    unmarked_kernel(SYS_rt_tgsigqueueinfo, kernel(SYS_getpid), self->kernel_id, signal, &info);
    self->blocked_signals = blocked;
    const bool was_handled = action.handler > reinterpret_cast<uintptr_t>(SIG_IGN);
    if (was_handled && interruption != -EINTR) interruption = (action.flags & SA_RESTART) != 0 ? restart_call : -EINTR;
  }
  return interruption;
}

void block_during_call(const uint64_t* signals) {
  if (signals) set_real_mask(*signals & ~never_blocked);
}

long change_signal_mask(uint64_t& mask, int how, const uint64_t* change, uint64_t* old) {
  const uint64_t before = mask;
  if (change) {
    if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return -EINVAL;
    mask = (how == SIG_BLOCK ? before | *change : how == SIG_UNBLOCK ? before & ~*change : *change) & ~never_blocked;
    set_real_mask(mask);
  }
  if (old) *old = before;
  return 0;
}

long on_sigaction(int signal, const SignalAction* action, SignalAction* old) {
  if (signal == SIGSYS) {
    if (old) *old = {};
    return 0;
  }
  SignalAction allowed = action ? *action : SignalAction{};
  allowed.mask &= ~never_blocked;
  return kernel(SYS_rt_sigaction, signal, action ? &allowed : nullptr, old, sizeof allowed.mask);
}

// There is no other process.
long on_kill(int process, int signal) {
  return process == 0 || process == channel->process_id ? post(channel->signals, signal) : -ESRCH;
}

// The C library knows a thread by the kernel's id, and the program by ours.
long on_tkill(int thread_id, int signal) {
  for (Thread& thread : threads()) {
    const bool is_meant = thread.id == thread_id || thread.kernel_id == static_cast<uint32_t>(thread_id);
    if (thread.state == Thread::State::live && is_meant) return post(thread.pending_signals, signal);
  }
  return -ESRCH;
}

long on_tgkill(int process, int thread_id, int signal) {
  return process == channel->process_id ? on_tkill(thread_id, signal) : -ESRCH;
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
  const int signal = take_lowest(thread.pending_signals, *signals);
  if (info) *info = info_for(signal);
  return signal;
}

long on_sigpending(uint64_t* signals) {
  *signals = channel->signals | self->pending_signals;
  return 0;
}

long on_setitimer(int which, const itimerval* timer, itimerval* old) {
  if (which != ITIMER_REAL) confess(Misdeed::uncontrolled, "sets a timer on its CPU time");
  const itimerval wanted = timer ? *timer : itimerval{};
  if (old) *old = {alarm_interval, timeval_of(alarm_time.time == Deadline::never ? 0 : alarm_time.left())};
  alarm_interval = wanted.it_interval;
  set_alarm(wanted.it_value);
  return 0;
}

long on_alarm(unsigned seconds) {
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  itimerval old{};
  on_setitimer(ITIMER_REAL, &timer, &old);
  return old.it_value.tv_sec + (old.it_value.tv_usec > 0 ? 1 : 0);
}

}  // namespace klamm::preload
