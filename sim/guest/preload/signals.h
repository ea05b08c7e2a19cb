// The kernel knows neither a program's handlers nor its masks. Signals wait here, and their handlers are called at the
// end of a system call.
#pragma once

#include <csignal>

#include "sim/guest/preload/threads.h"

namespace klamm::preload {

using RealHandler = void (*)(int signal, siginfo_t* info, void* context);

// Takes the signals that the processor raises, and gives SIGSYS to `on_trap`. What an exec keeps is restored.
void take_over_signals(RealHandler on_trap);
void keep_signals_for_exec();

// Gives each signal for the process to a thread that will take it.
void route_signals();
inline bool has_signal(const Thread& thread) { return (thread.pending_signals & ~thread.blocked_signals) != 0; }
// Gives 0 unless a handler is to run in this thread, and then -EINTR or `restart_call`.
long interruption_by_signal();
void run_handlers(ucontext_t& context);
void take_signals_outside_a_call();
// Until the present system call returns. Null changes nothing.
void block_during_call(const uint64_t* signals);
// After a switch of threads.
void use_own_signal_stack();
// Of those that wait for this thread or its process; 0 if there is none.
int take_signal_among(uint64_t signals);

long on_sigaction(int signal, const SignalAction* action, SignalAction* old);
long on_sigprocmask(int how, const uint64_t* change, uint64_t* old);
long on_sigaltstack(const stack_t* stack, stack_t* old);
long on_tgkill(int process, int thread_id, int signal);
long on_tkill(int thread_id, int signal);
long on_pause();
long on_sigsuspend(const uint64_t* signals);
long on_sigtimedwait(const uint64_t* signals, siginfo_t* info, const timespec* span);
long on_sigpending(uint64_t* signals);

}  // namespace klamm::preload
