// Takes control as the library is loaded. A seccomp filter turns each system call that could block, tell the time or
// reach another process into a SIGSYS, whose handler serves it. That catches the C library's own calls as well, so
// its locks and stdio work as they are.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "sim/guest/preload/clock.h"
#include "sim/guest/preload/descriptors.h"
#include "sim/guest/preload/entropy.h"
#include "sim/guest/preload/futex.h"
#include "sim/guest/preload/polling.h"
#include "sim/guest/preload/signals.h"
#include "sim/guest/preload/sockets.h"

// Unwinders know the end of a signal's frame by these very instructions.
asm(R"(
  .pushsection .text
  nop
  .hidden klamm_return_from_signal
  .globl klamm_return_from_signal
klamm_return_from_signal:
  movq $15, %rax
  syscall
  .popsection
)");

namespace klamm::preload {
namespace {

enum class Trap : uint8_t {
  always,
  if_simulated,     // by the number of the descriptor that is its first argument
  unless_a_thread,  // clone
  missing,          // fails as on an old kernel, so that the caller falls back on another
};

struct Route {
  long number;
  long (*serve)(const Arguments&);
  Trap trap = Trap::always;
};

template <class Parameter>
Parameter from_word(long word) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return reinterpret_cast<Parameter>(word);  // NOLINT(performance-no-int-to-ptr): it came in a register
  } else {
    return static_cast<Parameter>(word);
  }
}

template <class... Parameters>
long call_with(long (*function)(Parameters...), [[maybe_unused]] const Arguments& words) {
  return [&]<size_t... Index>(std::index_sequence<Index...>) {
    return function(from_word<Parameters>(words[Index])...);
  }(std::index_sequence_for<Parameters...>{});
}

template <auto Function>
long by(const Arguments& words) {
  return call_with(Function, words);
}

long on_getpid() { return channel->process_id; }
long on_getppid() { return 1; }
long on_gettid() { return self->id; }
long on_fork() { confess(Misdeed::fork, "starts another process"); }
long on_kernel_timer() { confess(Misdeed::uncontrolled, "uses timer_create, timerfd or signalfd"); }

long on_execve(const char* path, char** arguments, char** environment) {
  if (kernel(SYS_access, path, X_OK) == 0) ask_about(Call::exec, path);
  return kernel(SYS_execve, path, arguments, environment);
}

// The loader must get by untrapped, for after an exec it runs with the filter and without the handler.
constexpr Route routes[] = {
    {SYS_futex, by<on_futex>},
    {SYS_poll, by<on_poll>},
    {SYS_read, by<on_read>, Trap::if_simulated},
    {SYS_write, by<on_write>},
    {SYS_sendmsg, by<on_sendmsg>},
    {SYS_recvmsg, by<on_recvmsg>},
    {SYS_sendto, by<on_sendto>},
    {SYS_recvfrom, by<on_recvfrom>},
    {SYS_readv, by<on_readv>, Trap::if_simulated},
    {SYS_writev, by<on_writev>},
    {SYS_pwrite64, by<on_pwrite>},
    {SYS_fsync, by<on_fsync>},
    {SYS_fdatasync, by<on_fsync>},
    {SYS_close, by<on_close>, Trap::if_simulated},
    {SYS_close_range, by<on_close_range>},
    {SYS_dup, by<on_dup>, Trap::if_simulated},
    {SYS_dup2, by<on_dup2>},
    {SYS_dup3, by<on_dup2>},
    {SYS_fcntl, by<on_fcntl>, Trap::if_simulated},
    {SYS_ioctl, by<on_ioctl>, Trap::if_simulated},
    {SYS_lseek, by<on_lseek>, Trap::if_simulated},
    {SYS_fstat, by<on_fstat>, Trap::if_simulated},
    {SYS_newfstatat, by<on_fstatat>, Trap::if_simulated},
    {SYS_pipe, by<on_pipe>},
    {SYS_pipe2, by<on_pipe2>},
    {SYS_eventfd2, by<on_eventfd>},
    {SYS_ppoll, by<on_ppoll>},
    {SYS_select, by<on_select>},
    {SYS_pselect6, by<on_pselect>},
    {SYS_epoll_create, by<on_epoll_create>},
    {SYS_epoll_create1, by<on_epoll_create>},
    {SYS_epoll_ctl, by<on_epoll_ctl>},
    {SYS_epoll_wait, by<on_epoll_wait>},
    {SYS_epoll_pwait, by<on_epoll_pwait>},
    {SYS_socket, by<on_socket>},
    {SYS_socketpair, by<on_socketpair>},
    {SYS_connect, by<on_connect>},
    {SYS_bind, by<on_bind>},
    {SYS_listen, by<on_listen>},
    {SYS_accept, by<on_accept>},
    {SYS_accept4, by<on_accept4>},
    {SYS_shutdown, by<on_shutdown>},
    {SYS_getsockname, by<on_getsockname>},
    {SYS_getpeername, by<on_getpeername>},
    {SYS_getsockopt, by<on_getsockopt>},
    {SYS_setsockopt, by<on_setsockopt>},
    {SYS_clock_gettime, by<on_clock_gettime>},
    {SYS_gettimeofday, by<on_gettimeofday>},
    {SYS_time, by<on_time>},
    {SYS_clock_nanosleep, by<on_clock_nanosleep>},
    {SYS_nanosleep, by<on_nanosleep>},
    {SYS_sched_yield, by<on_sched_yield>},
    {SYS_getrandom, by<on_getrandom>},
    {SYS_rt_sigprocmask, nullptr},
    {SYS_rt_sigaction, by<on_sigaction>},
    {SYS_rt_sigsuspend, by<on_sigsuspend>},
    {SYS_rt_sigtimedwait, by<on_sigtimedwait>},
    {SYS_rt_sigpending, by<on_sigpending>},
    {SYS_pause, by<on_pause>},
    {SYS_kill, by<on_kill>},
    {SYS_tkill, by<on_tkill>},
    {SYS_tgkill, by<on_tgkill>},
    {SYS_alarm, by<on_alarm>},
    {SYS_setitimer, by<on_setitimer>},
    {SYS_getpid, by<on_getpid>},
    {SYS_getppid, by<on_getppid>},
    {SYS_gettid, by<on_gettid>},
    {SYS_exit, by<on_exit_thread>},
    {SYS_execve, by<on_execve>},
    {SYS_fork, by<on_fork>},
    {SYS_vfork, by<on_fork>},
    {SYS_clone, by<on_fork>, Trap::unless_a_thread},
    {SYS_timer_create, by<on_kernel_timer>},
    {SYS_timerfd_create, by<on_kernel_timer>},
    {SYS_signalfd4, by<on_kernel_timer>},
    {SYS_clone3, nullptr, Trap::missing},
    {SYS_execveat, nullptr, Trap::missing},
    {SYS_eventfd, nullptr, Trap::missing},
    {SYS_epoll_pwait2, nullptr, Trap::missing},
    {SYS_futex_waitv, nullptr, Trap::missing},
    {SYS_io_uring_setup, nullptr, Trap::missing},
    {SYS_pidfd_open, nullptr, Trap::missing},
    {SYS_sendfile, nullptr, Trap::missing},
    {SYS_splice, nullptr, Trap::missing},
    {SYS_copy_file_range, nullptr, Trap::missing},
};

class Filter {
 public:
  Filter() {
    load(offsetof(seccomp_data, arch));
    skip_unless(BPF_JEQ, architecture, 2);
    load(offsetof(seccomp_data, nr));
    skip_unless(BPF_JGE, first_foreign_call, 1);
    answer(SECCOMP_RET_KILL_PROCESS);
    for (const Route& route : routes) add(route);
    answer(SECCOMP_RET_ALLOW);
  }

  bool install() {
    const sock_fprog program{size_, code_};
    return kernel(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
           kernel(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
  }

 private:
  static constexpr size_t longest_route = 16;

  void load(uint32_t offset) { code_[size_++] = {BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}; }
  void load_argument(uint32_t index) { load(offsetof(seccomp_data, args) + index * sizeof(uint64_t)); }
  void answer(uint32_t verdict) { code_[size_++] = {BPF_RET | BPF_K, 0, 0, verdict}; }
  void skip_unless(uint16_t test, uint32_t value, uint8_t count) {
    code_[size_++] = {static_cast<uint16_t>(BPF_JMP | test | BPF_K), 0, count, value};
  }
  void answer_if(uint16_t test, uint32_t value, uint32_t verdict) {
    skip_unless(test, value, 1);
    answer(verdict);
  }

  void add(const Route& route) {
    const uint16_t start = size_;
    skip_unless(BPF_JEQ, route.number, 0);
    load_argument(5);
    answer_if(BPF_JEQ, filter_pass, SECCOMP_RET_ALLOW);
    load_argument(0);
    if (route.trap == Trap::unless_a_thread) answer_if(BPF_JSET, CLONE_THREAD, SECCOMP_RET_ALLOW);
    if (route.trap == Trap::if_simulated) {
      answer_if(BPF_JGT, sim::guest::bell_descriptor, SECCOMP_RET_ALLOW);
      answer_if(BPF_JGE, sim::guest::first_simulated, SECCOMP_RET_TRAP);
      answer_if(BPF_JGE, sim::guest::first_file, SECCOMP_RET_ALLOW);
    }
    answer(route.trap == Trap::missing ? SECCOMP_RET_ERRNO | ENOSYS : SECCOMP_RET_TRAP);
    code_[start].jf = size_ - start - 1;
  }

  sock_filter code_[(std::size(routes) + 1) * longest_route]{};
  uint16_t size_ = 0;
};

long serve(long number, const Arguments& arguments) {
  if (!self) confess(Misdeed::uncontrolled, "has a thread that pthread_create or thrd_create did not start");
  const Route* route = routes;
  while (route->number != number) ++route;
  long result = restart_call;
  while (result == restart_call) result = route->serve(arguments);
  return result;
}

void on_trap(int /*signal*/, siginfo_t* info, void* interrupted) {
  ucontext_t& context = *static_cast<ucontext_t*>(interrupted);
  const Arguments arguments = arguments_in(context);
  uint64_t& mask = context.uc_sigmask.__val[0];
  if (self) self->blocked_signals = mask;
  // A new thread sets its mask before it has the baton, so that call must touch nothing shared.
  const long result =
      info->si_syscall == SYS_rt_sigprocmask
          ? change_signal_mask(mask, from_word<int>(arguments[0]), from_word<const uint64_t*>(arguments[1]),
                               from_word<uint64_t*>(arguments[2]))
          : serve(info->si_syscall, arguments);
  set_result(context, result);
  if (!self) return;
  if (self->blocked_signals != mask) block_during_call(&mask);
  take_signals();
}

// The C library is not ready yet.
[[gnu::constructor]] void take_control() {
  open_channel();
  adopt_main_thread();
  const SignalAction action{reinterpret_cast<uintptr_t>(on_trap), SA_SIGINFO | SA_NODEFER | SignalAction::has_restorer,
                            return_from_signal};
  kernel(SYS_rt_sigaction, SIGSYS, &action, nullptr, sizeof action.mask);
  if (!std::exchange(channel->is_filtered, true) && !Filter{}.install()) {
    confess(Misdeed::uncontrolled, "needs a seccomp filter, and this kernel or container allows none");
  }
  ask(Call::hello);
}

}  // namespace
}  // namespace klamm::preload
