// The kernel turns each system call that is made outside this library into a SIGSYS, whose handler serves it. That
// catches the C library's own calls, and those of runtimes that do without one.
#pragma once

#include <csignal>

namespace klamm::preload {

// For this process, until an exec. False if the kernel refuses.
bool trap_system_calls();
void on_trap(int signal, siginfo_t* info, void* interrupted);

}  // namespace klamm::preload
