// A tree of processes. To the kernel each is a child of Klamm, so none outlives it; their kinship is simulated.
#pragma once

#include <sys/resource.h>

#include <csignal>
#include <cstdint>

namespace klamm::preload {

// A real fork, whose child is under control. Gives what the kernel gives.
long fork_for_klamm();

long on_clone(unsigned long flags, uint64_t stack, int32_t* parent_word, uint32_t* child_word, uint64_t data);
long on_fork();
long on_exit_group(int status);
long on_wait4(int process, int* status, int options, rusage* usage);
long on_waitid(int kind, int id, siginfo_t* info, int options, rusage* usage);
long on_kill(int process, int signal);
long on_setsid();
long on_getsid(int process);
long on_setpgid(int process, int group);
long on_getpgid(int process);

}  // namespace klamm::preload
