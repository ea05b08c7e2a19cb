#include "sim/guest/preload/traps.h"

#include <linux/audit.h>
#include <sys/prctl.h>

#include <utility>

#include "sim/guest/preload/exec.h"
#include "sim/guest/preload/file_locks.h"
#include "sim/guest/preload/files.h"
#include "sim/guest/preload/folders.h"
#include "sim/guest/preload/futex.h"
#include "sim/guest/preload/memory.h"
#include "sim/guest/preload/polling.h"
#include "sim/guest/preload/processes.h"
#include "sim/guest/preload/signals.h"
#include "sim/guest/preload/sockets.h"
#include "sim/guest/preload/system.h"
#include "sim/guest/preload/timers.h"

namespace klamm::preload {
namespace {

template <class... Parameters>
long call_with(long (*function)(Parameters...), [[maybe_unused]] const Arguments& words) {
  return [&]<size_t... Index>(std::index_sequence<Index...>) {
    return function(from_word<Parameters>(words[Index])...);
  }(std::index_sequence_for<Parameters...>{});
}

// The older forms of calls, by those that took their place.
long serve_older(long number, const Arguments& words) {
  const auto [first, second, third, fourth, fifth, sixth] = words;
  constexpr long here = AT_FDCWD;
  switch (number) {
    case SYS_open: return call_with(on_openat, {here, first, second, third});
    case SYS_creat: return call_with(on_openat, {here, first, O_CREAT | O_WRONLY | O_TRUNC, second});
    case SYS_stat: return call_with(on_fstatat, {here, first, second, 0});
    case SYS_lstat: return call_with(on_fstatat, {here, first, second, AT_SYMLINK_NOFOLLOW});
    case SYS_access: return call_with(on_faccessat, {here, first, second});
    case SYS_readlink: return call_with(on_readlinkat, {here, first, second, third});
    case SYS_mkdir: return call_with(on_mkdirat, {here, first, second});
    case SYS_mknod: return call_with(on_mknodat, {here, first, second});
    case SYS_symlink: return call_with(on_symlinkat, {first, here, second});
    case SYS_unlink: return call_with(on_unlinkat, {here, first, 0});
    case SYS_rmdir: return call_with(on_unlinkat, {here, first, AT_REMOVEDIR});
    case SYS_rename: return call_with(on_renameat, {here, first, here, second, 0});
    case SYS_renameat: return call_with(on_renameat, {first, second, third, fourth, 0});
    case SYS_link: return call_with(on_linkat, {here, first, here, second, 0});
    case SYS_chmod: return call_with(on_fchmodat, {here, first, second});
    case SYS_fchmod: return call_with(on_fchmodat, {first, 0, second});
    case SYS_eventfd: return call_with(on_eventfd, {first, 0});
    case SYS_signalfd: return call_with(on_signalfd, {first, second, third, 0});
    case SYS_epoll_create: return on_epoll_create(0);
    case SYS_getrlimit: return call_with(on_prlimit, {0, first, 0, second});
    case SYS_setrlimit: return call_with(on_prlimit, {0, first, second, 0});
    case SYS_getpgrp: return on_getpgid(0);
    // As an old kernel would answer, so that the caller falls back on another call.
    default: return -ENOSYS;
  }
}

long serve(long number, const Arguments& words) {
  switch (number) {
    case SYS_futex: return call_with(on_futex, words);
    case SYS_sched_yield: return on_sched_yield();
    case SYS_set_tid_address: return call_with(on_set_tid_address, words);
    case SYS_gettid: return self->id;
    case SYS_exit: return call_with(on_exit_thread, words);

    case SYS_clone: return call_with(on_clone, words);
    case SYS_fork:
    case SYS_vfork: return on_fork();
    case SYS_execve: return call_with(on_execve, words);
    case SYS_exit_group: return call_with(on_exit_group, words);
    case SYS_wait4: return call_with(on_wait4, words);
    case SYS_waitid: return call_with(on_waitid, words);
    case SYS_getpid: return channel->id;
    case SYS_getppid: return channel->parent_id;
    case SYS_setsid: return on_setsid();
    case SYS_getsid: return call_with(on_getsid, words);
    case SYS_setpgid: return call_with(on_setpgid, words);
    case SYS_getpgid: return call_with(on_getpgid, words);

    case SYS_rt_sigaction: return call_with(on_sigaction, words);
    case SYS_rt_sigprocmask: return call_with(on_sigprocmask, words);
    case SYS_sigaltstack: return call_with(on_sigaltstack, words);
    case SYS_rt_sigsuspend: return call_with(on_sigsuspend, words);
    case SYS_rt_sigtimedwait: return call_with(on_sigtimedwait, words);
    case SYS_rt_sigpending: return call_with(on_sigpending, words);
    case SYS_pause: return on_pause();
    case SYS_kill: return call_with(on_kill, words);
    case SYS_tkill: return call_with(on_tkill, words);
    case SYS_tgkill: return call_with(on_tgkill, words);

    case SYS_clock_gettime: return call_with(on_clock_gettime, words);
    case SYS_clock_getres: return call_with(on_clock_getres, words);
    case SYS_gettimeofday: return call_with(on_gettimeofday, words);
    case SYS_time: return call_with(on_time, words);
    case SYS_clock_nanosleep: return call_with(on_clock_nanosleep, words);
    case SYS_nanosleep: return call_with(on_nanosleep, words);
    case SYS_alarm: return call_with(on_alarm, words);
    case SYS_setitimer: return call_with(on_setitimer, words);
    case SYS_getitimer: return call_with(on_getitimer, words);
    case SYS_timer_create: return call_with(on_timer_create, words);
    case SYS_timer_settime: return call_with(on_timer_settime, words);
    case SYS_timer_gettime: return call_with(on_timer_gettime, words);
    case SYS_timer_delete: return call_with(on_timer_delete, words);
    case SYS_timerfd_create: return call_with(on_timerfd_create, words);
    case SYS_timerfd_settime: return call_with(on_timerfd_settime, words);
    case SYS_timerfd_gettime: return call_with(on_timerfd_gettime, words);

    case SYS_read: return call_with(on_read, words);
    case SYS_readv: return call_with(on_readv, words);
    case SYS_write: return call_with(on_write, words);
    case SYS_writev: return call_with(on_writev, words);
    case SYS_getrandom: return call_with(on_getrandom, words);
    case SYS_close: return call_with(on_close, words);
    case SYS_close_range: return call_with(on_close_range, words);
    case SYS_dup: return call_with(on_dup, words);
    case SYS_dup2: return call_with(on_dup2, words);
    case SYS_dup3: return call_with(on_dup3, words);
    case SYS_fcntl: return call_with(on_fcntl, words);
    case SYS_ioctl: return call_with(on_ioctl, words);
    case SYS_pipe: return call_with(on_pipe, words);
    case SYS_pipe2: return call_with(on_pipe2, words);
    case SYS_eventfd2: return call_with(on_eventfd, words);
    case SYS_signalfd4: return call_with(on_signalfd, words);
    // It never has anything to tell.
    case SYS_inotify_init: return on_eventfd(0, 0);
    case SYS_inotify_init1: return call_with(on_eventfd, {0, words[0]});
    case SYS_inotify_add_watch: return 1;

    case SYS_poll: return call_with(on_poll, words);
    case SYS_ppoll: return call_with(on_ppoll, words);
    case SYS_select: return call_with(on_select, words);
    case SYS_pselect6: return call_with(on_pselect, words);
    case SYS_epoll_create1: return call_with(on_epoll_create, words);
    case SYS_epoll_ctl: return call_with(on_epoll_ctl, words);
    case SYS_epoll_wait: return call_with(on_epoll_wait, words);
    case SYS_epoll_pwait: return call_with(on_epoll_pwait, words);
    case SYS_epoll_pwait2: return call_with(on_epoll_pwait2, words);

    case SYS_socket: return call_with(on_socket, words);
    case SYS_socketpair: return call_with(on_socketpair, words);
    case SYS_connect: return call_with(on_connect, words);
    case SYS_bind: return call_with(on_bind, words);
    case SYS_listen: return call_with(on_listen, words);
    case SYS_accept: return call_with(on_accept, words);
    case SYS_accept4: return call_with(on_accept4, words);
    case SYS_shutdown: return call_with(on_shutdown, words);
    case SYS_getsockname: return call_with(on_getsockname, words);
    case SYS_getpeername: return call_with(on_getpeername, words);
    case SYS_getsockopt: return call_with(on_getsockopt, words);
    case SYS_setsockopt: return call_with(on_setsockopt, words);
    case SYS_sendto: return call_with(on_sendto, words);
    case SYS_sendmsg: return call_with(on_sendmsg, words);
    case SYS_sendmmsg: return call_with(on_sendmmsg, words);
    case SYS_recvfrom: return call_with(on_recvfrom, words);
    case SYS_recvmsg: return call_with(on_recvmsg, words);

    case SYS_pread64: return call_with(on_pread, words);
    case SYS_preadv: return call_with(on_preadv, words);
    case SYS_pwrite64: return call_with(on_pwrite, words);
    case SYS_pwritev: return call_with(on_pwritev, words);
    case SYS_sendfile: return call_with(on_sendfile, words);
    // Go takes no other error for a reason to copy by itself.
    case SYS_splice: return -EINVAL;
    case SYS_lseek: return call_with(on_lseek, words);
    case SYS_fstat: return call_with(on_fstat, words);
    case SYS_fsync:
    case SYS_fdatasync: return call_with(on_fsync, words);
    case SYS_sync:
    case SYS_syncfs: return on_sync();
    case SYS_ftruncate: return call_with(on_ftruncate, words);
    case SYS_fallocate: return call_with(on_fallocate, words);
    case SYS_getdents64: return call_with(on_getdents, words);
    case SYS_flock: return call_with(on_flock, words);

    case SYS_openat: return call_with(on_openat, words);
    case SYS_memfd_create: return call_with(on_memfd_create, words);
    case SYS_newfstatat: return call_with(on_fstatat, words);
    case SYS_faccessat:
    case SYS_faccessat2: return call_with(on_faccessat, words);
    case SYS_readlinkat: return call_with(on_readlinkat, words);
    case SYS_mkdirat: return call_with(on_mkdirat, words);
    case SYS_mknodat: return call_with(on_mknodat, words);
    case SYS_symlinkat: return call_with(on_symlinkat, words);
    case SYS_unlinkat: return call_with(on_unlinkat, words);
    case SYS_renameat2: return call_with(on_renameat, words);
    case SYS_linkat: return call_with(on_linkat, words);
    case SYS_fchmodat: return call_with(on_fchmodat, words);
    case SYS_utimensat: return call_with(on_utimensat, words);
    case SYS_truncate: return call_with(on_truncate, words);
    case SYS_statfs: return call_with(on_statfs, words);
    case SYS_fstatfs: return call_with(on_fstatfs, words);
    case SYS_chdir: return call_with(on_chdir, words);
    case SYS_fchdir: return call_with(on_fchdir, words);
    case SYS_getcwd: return call_with(on_getcwd, words);
    case SYS_umask: return call_with(on_umask, words);
    case SYS_getxattr:
    case SYS_lgetxattr:
    case SYS_fgetxattr:
    case SYS_setxattr:
    case SYS_lsetxattr:
    case SYS_fsetxattr:
    case SYS_listxattr:
    case SYS_llistxattr:
    case SYS_flistxattr: return -EOPNOTSUPP;

    case SYS_brk: return call_with(on_brk, words);
    case SYS_mmap: return call_with(on_mmap, words);
    case SYS_munmap: return call_with(on_munmap, words);
    case SYS_mremap: return call_with(on_mremap, words);
    case SYS_madvise: return call_with(on_madvise, words);
    case SYS_msync: return call_with(on_msync, words);
    case SYS_shmget: return call_with(on_shmget, words);
    case SYS_shmat: return call_with(on_shmat, words);
    case SYS_shmdt: return call_with(on_shmdt, words);
    case SYS_shmctl: return call_with(on_shmctl, words);
    case SYS_mprotect:
    case SYS_arch_prctl: return kernel(number, words[0], words[1], words[2]);

    case SYS_uname: return call_with(on_uname, words);
    case SYS_sysinfo: return call_with(on_sysinfo, words);
    case SYS_getcpu: return call_with(on_getcpu, words);
    case SYS_sched_getaffinity: return call_with(on_sched_getaffinity, words);
    case SYS_sched_getparam: return call_with(on_sched_getparam, words);
    case SYS_getrusage: return call_with(on_getrusage, words);
    case SYS_times: return call_with(on_times, words);
    case SYS_prlimit64: return call_with(on_prlimit, words);
    case SYS_prctl: return call_with(on_prctl, words);
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid: return on_getuid();
    case SYS_getresuid:
    case SYS_getresgid: return call_with(on_getresuid, words);
    case SYS_setuid: return call_with(on_setuid, words);
    case SYS_setreuid:
    case SYS_setresuid: return call_with(on_setuid, {words[1]});
    // The kernel's way to say 0.
    case SYS_getpriority: return 20;

    // Advice, and settings that mean nothing here.
    case SYS_set_robust_list:
    case SYS_sched_setaffinity:
    case SYS_sched_getscheduler:
    case SYS_sched_setscheduler:
    case SYS_sched_get_priority_min:
    case SYS_sched_get_priority_max:
    case SYS_setpriority:
    case SYS_timer_getoverrun:
    case SYS_inotify_rm_watch:
    case SYS_fadvise64:
    case SYS_readahead:
    case SYS_sync_file_range:
    case SYS_mlock:
    case SYS_munlock:
    case SYS_mlockall:
    case SYS_chown:
    case SYS_fchown:
    case SYS_lchown:
    case SYS_fchownat:
    case SYS_getgroups:
    case SYS_setgroups:
    case SYS_setgid:
    case SYS_setregid:
    case SYS_setresgid: return 0;
    default: return serve_older(number, words);
  }
}

}  // namespace

bool trap_system_calls() {
  return kernel(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, library_begin,
                library_end - library_begin) == 0;
}

void on_trap(int /*signal*/, siginfo_t* info, void* interrupted) {
  ucontext_t& context = *static_cast<ucontext_t*>(interrupted);
  greg_t* registers = context.uc_mcontext.gregs;
  self->call = &context;
  self->lists_real_folder = false;
  const long result = info->si_arch == AUDIT_ARCH_X86_64 ? serve(info->si_syscall, arguments_in(context)) : -ENOSYS;
  registers[REG_RAX] = result == restart_call ? info->si_syscall : result;
  if (result == restart_call) registers[REG_RIP] -= system_call_bytes;
  let_helpers_work();
  if (info->si_syscall != SYS_sigaltstack) run_handlers(context);
}

}  // namespace klamm::preload
