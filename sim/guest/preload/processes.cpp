#include "sim/guest/preload/processes.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "sim/guest/preload/threads.h"
#include "sim/guest/preload/timers.h"
#include "sim/guest/preload/traps.h"

namespace klamm::preload {
namespace {

constexpr unsigned long namespaces =
    CLONE_NEWNS | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWCGROUP;

Channel* claim_channel() {
  const auto free = std::ranges::find(machine->processes(), Channel::State::unused, &Channel::state);
  const auto slot = static_cast<int32_t>(free - machine->processes().begin());
  if (slot == most_processes) return nullptr;
  machine->channels_used = std::max(machine->channels_used, slot + 1);
  return &machine->channels[slot];
}

// As wait4 and kill name them.
bool is_meant(const Channel& process, int wanted) {
  if (process.state == Channel::State::unused) return false;
  if (wanted > 0) return process.id == wanted;
  return wanted == -1 || process.group_id == (wanted == 0 ? channel->group_id : -wanted);
}

Channel* process_or_self(int id) { return id == 0 ? channel : machine->find_process(id); }

// Gives its id, or 0 if none has ended and it may not wait.
long await_child(int wanted, int options, int& status, rusage* usage) {
  while (true) {
    spend_time();
    bool has_any = false;
    for (Channel& child : machine->processes()) {
      if (!is_meant(child, wanted) || child.parent_id != channel->id) continue;
      has_any = true;
      if (child.state != Channel::State::zombie) continue;
      if ((options & WNOWAIT) == 0) child.state = Channel::State::unused;
      if (usage) *usage = {};
      status = child.status;
      return child.id;
    }
    if (!has_any) return -ECHILD;
    if ((options & WNOHANG) != 0) return 0;
    const uint32_t seen = channel->children;
    if (const long interruption = wait_until([=] { return channel->children != seen; })) return interruption;
  }
}

}  // namespace

long fork_for_klamm() {
  const long klamm = kernel(SYS_getppid);
  const long child = kernel(SYS_clone, CLONE_PARENT | SIGCHLD);
  if (child != 0) return child;
  kernel(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  if (kernel(SYS_getppid) != klamm || !trap_system_calls()) kernel(SYS_exit_group, 127);
  return 0;
}

// The child of a vfork gets a copy of the memory too.
long on_clone(unsigned long flags, uint64_t stack, int32_t* parent_word, uint32_t* child_word, uint64_t data) {
  if ((flags & CLONE_THREAD) != 0) return start_thread(flags, stack, parent_word, child_word, data);
  if ((flags & (namespaces | CLONE_PIDFD | CLONE_FILES)) != 0) return -EINVAL;
  spend_time();
  Channel* child = claim_channel();
  if (!child) return -EAGAIN;
  child->heritage = channel->heritage;
  std::ranges::copy(channel->descriptors, child->descriptors);
  child->stage = Channel::Stage::running;
  child->id = ++machine->last_id;
  child->parent_id = channel->id;
  child->group_id = channel->group_id;
  child->session_id = channel->session_id;
  child->bell = 0;
  child->wakes_at = 0;
  child->signals = 0;
  const long kernel_id = fork_for_klamm();
  if (kernel_id < 0) return kernel_id;
  if (kernel_id > 0) {
    child->kernel_id = static_cast<int32_t>(kernel_id);
    child->state = Channel::State::live;
    for (const Descriptor& each : std::span{child->descriptors, size_t(child->heritage.descriptors_used)}) {
      if (each.object != 0) ++machine->object(each.object).references;
    }
    if ((flags & CLONE_PARENT_SETTID) != 0) *parent_word = child->id;
    return child->id;
  }
  channel = child;
  await_turn();
  adopt_main_thread();
  forget_signal_timers();
  if ((flags & CLONE_CHILD_SETTID) != 0) *child_word = channel->id;
  if (stack != 0) self->call->uc_mcontext.gregs[REG_RSP] = static_cast<greg_t>(stack);
  return 0;
}

long on_fork() { return on_clone(SIGCHLD, 0, nullptr, nullptr, 0); }

long on_exit_group(int status) { end_process(W_EXITCODE(status & 0xff, 0)); }

long on_wait4(int process, int* status, int options, rusage* usage) {
  int found = 0;
  const long child = await_child(process, options, found, usage);
  if (child > 0 && status) *status = found;
  return child;
}

long on_waitid(int kind, int id, siginfo_t* info, int options, rusage* usage) {
  if (kind != P_ALL && kind != P_PID && kind != P_PGID) return -EINVAL;
  int status = 0;
  const long child = await_child(kind == P_ALL ? -1 : kind == P_PID ? id : -id, options, status, usage);
  if (child < 0 || !info) return std::min(child, 0L);
  *info = {};
  if (child == 0) return 0;
  info->si_signo = SIGCHLD;
  info->si_code = WIFEXITED(status) ? CLD_EXITED : CLD_KILLED;
  info->si_pid = static_cast<pid_t>(child);
  info->si_status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  return 0;
}

long on_kill(int process, int signal) {
  if (signal < 0 || signal >= NSIG) return -EINVAL;
  spend_time();
  long result = -ESRCH;
  for (Channel& each : machine->processes()) {
    if (!is_meant(each, process) || (process == -1 && &each == channel)) continue;
    if (signal != 0) machine->signal(each, signal);
    result = 0;
  }
  return result;
}

long on_setsid() { return channel->session_id = channel->group_id = channel->id; }

long on_getsid(int process) {
  const Channel* found = process_or_self(process);
  return found ? found->session_id : -ESRCH;
}

long on_setpgid(int process, int group) {
  Channel* found = process_or_self(process);
  if (found) found->group_id = group != 0 ? group : found->id;
  return found ? 0 : -ESRCH;
}

long on_getpgid(int process) {
  const Channel* found = process_or_self(process);
  return found ? found->group_id : -ESRCH;
}

}  // namespace klamm::preload
