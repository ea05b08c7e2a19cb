#include "sim/guest/preload/system.h"

#include <sys/prctl.h>

#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

constexpr int64_t microseconds_in_a_tick = 10'000;

rlimit limit_on(int resource) {
  switch (resource) {
    case RLIMIT_NOFILE: return {most_descriptors, most_descriptors};
    case RLIMIT_STACK: return {stack_bytes, stack_bytes};
    case RLIMIT_CORE: return {0, 0};
    default: return {RLIM_INFINITY, RLIM_INFINITY};
  }
}

}  // namespace

long on_uname(utsname* system) {
  *system = {"Linux", "", "6.1.0", "#1 SMP", "x86_64"};
  std::copy_n(machine->host_name, sizeof system->nodename - 1, system->nodename);
  return 0;
}

long on_sysinfo(struct sysinfo* facts) {
  *facts = {.uptime = (machine->now + machine->uptime) / 1'000'000,
            .totalram = memory_bytes,
            .freeram = memory_bytes / 2,
            .procs = 1,
            .mem_unit = 1};
  return 0;
}

long on_getcpu(unsigned* core, unsigned* node) {
  if (core) *core = 0;
  if (node) *node = 0;
  return 0;
}

long on_sched_getaffinity(int /*thread_id*/, size_t size, uint8_t* cores) {
  constexpr uint64_t first_alone = 1;
  if (size < sizeof first_alone) return -EINVAL;
  std::memcpy(cores, &first_alone, sizeof first_alone);
  return sizeof first_alone;
}

long on_sched_getparam(int /*thread_id*/, int* priority) { return *priority = 0; }

long on_getrusage(int whose, rusage* usage) {
  *usage = {.ru_utime = timeval_of(whose == RUSAGE_CHILDREN ? 0 : cpu_time())};
  return 0;
}

long on_times(tms* usage) {
  if (usage) *usage = {.tms_utime = cpu_time() / microseconds_in_a_tick};
  return (machine->now + machine->uptime) / microseconds_in_a_tick;
}

// A limit may be lowered, to no effect.
long on_prlimit(int /*process*/, int resource, const rlimit* wanted, rlimit* old) {
  const rlimit limit = limit_on(resource);
  if (wanted && wanted->rlim_cur > limit.rlim_max) return -EPERM;
  if (old) *old = limit;
  return 0;
}

long on_prctl(int option, char* argument) {
  switch (option) {
    case PR_SET_NAME: name_thread(argument); return 0;
    case PR_GET_NAME: std::ranges::copy(self->name, argument); return 0;
    case PR_SET_PDEATHSIG:
    case PR_SET_DUMPABLE:
    case PR_SET_NO_NEW_PRIVS:
    case PR_SET_TIMERSLACK:
    case PR_SET_THP_DISABLE: return 0;
    default: return -EINVAL;
  }
}

long on_getuid() { return channel->heritage.user_id; }

long on_getresuid(uint32_t* real, uint32_t* effective, uint32_t* saved) {
  *real = *effective = *saved = channel->heritage.user_id;
  return 0;
}

long on_setuid(uint32_t user) {
  if (user == UINT32_MAX) return 0;
  if (channel->heritage.user_id != 0 && user != channel->heritage.user_id) return -EPERM;
  channel->heritage.user_id = user;
  return 0;
}

}  // namespace klamm::preload
