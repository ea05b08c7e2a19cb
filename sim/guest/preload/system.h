// What a program learns about its machine. Every machine looks the same: one core, 4 GiB and one user.
#pragma once

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <sys/utsname.h>

#include <cstdint>

namespace klamm::preload {

long on_uname(utsname* system);
long on_sysinfo(struct sysinfo* facts);
long on_getcpu(unsigned* core, unsigned* node);
long on_sched_getaffinity(int thread_id, size_t size, uint8_t* cores);
long on_sched_getparam(int thread_id, int* priority);
long on_getrusage(int whose, rusage* usage);
long on_times(tms* usage);
long on_prlimit(int process, int resource, const rlimit* wanted, rlimit* old);
long on_prctl(int option, char* argument);
long on_getuid();
long on_getresuid(uint32_t* real, uint32_t* effective, uint32_t* saved);
long on_setuid(uint32_t user);

}  // namespace klamm::preload
