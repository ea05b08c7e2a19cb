// Signals wait here, and the kernel hears of one only when its thread holds the baton. SIGSYS is this library's own:
// the program can neither block nor catch it.
#pragma once

#include <csignal>

#include "sim/guest/preload/machine.h"
#include "sim/guest/preload/threads.h"

namespace klamm::preload {

constexpr uint64_t signal_bit(int signal) { return uint64_t{1} << (signal - 1); }

// Gives each signal for the process to a thread that will take it.
void route_signals();
inline bool has_signal(const Thread& thread) { return (thread.pending_signals & ~thread.blocked_signals) != 0; }
// Runs this thread's handlers. Gives 0 if there were none, or else -EINTR or `restart_call`.
long take_signals();
int64_t next_alarm();
// Until the present system call returns. Null changes nothing.
void block_during_call(const uint64_t* signals);

// `mask` is what the thread will have when the call returns.
long change_signal_mask(uint64_t& mask, int how, const uint64_t* change, uint64_t* old);
long on_sigaction(int signal, const SignalAction* action, SignalAction* old);
long on_kill(int process, int signal);
long on_tgkill(int process, int thread_id, int signal);
long on_tkill(int thread_id, int signal);
long on_pause();
long on_sigsuspend(const uint64_t* signals);
long on_sigtimedwait(const uint64_t* signals, siginfo_t* info, const timespec* span);
long on_sigpending(uint64_t* signals);
long on_alarm(unsigned seconds);
long on_setitimer(int which, const itimerval* timer, itimerval* old);

}  // namespace klamm::preload
