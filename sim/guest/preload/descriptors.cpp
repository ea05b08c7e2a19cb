#include "sim/guest/preload/descriptors.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "sim/guest/preload/machine.h"
#include "sim/guest/preload/polling.h"
#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

using sim::guest::descriptor_limit;
using sim::guest::first_file;
using sim::guest::first_simulated;
using sim::guest::transfer_bytes;

// What glibc asks with since 2.42.
constexpr unsigned get_terminal_settings_2 = 0x802c542a;
constexpr unsigned set_terminal_settings_2 = 0x402c542b;
constexpr size_t terminal_settings_bytes = 36;

size_t total_size(std::span<const iovec> pieces) {
  size_t total = 0;
  for (const iovec& piece : pieces) total += piece.iov_len;
  return total;
}

// Calls `copy(in_pieces, in_channel, size)` for the `size` bytes that follow the first `skipped`.
template <class Copy>
void for_each_run(std::span<const iovec> pieces, size_t skipped, size_t size, Copy copy) {
  size_t done = 0;
  for (const iovec& piece : pieces) {
    const size_t passed = std::min(skipped, piece.iov_len);
    const size_t run = std::min(piece.iov_len - passed, size - done);
    skipped -= passed;
    if (run > 0) copy(static_cast<uint8_t*>(piece.iov_base) + passed, channel->data() + done, run);
    done += run;
  }
}

// Repeats `attempt(done)`, which moves some of the bytes after the first `done`, until `least` have been moved.
template <class Attempt>
long move_bytes(int descriptor, uint16_t event, int flags, size_t least, Attempt attempt) {
  const bool may_block = state_of(descriptor).blocking && (flags & MSG_DONTWAIT) == 0;
  size_t done = 0;
  while (true) {
    spend_time();
    if (!is_simulated(descriptor)) return -EBADF;
    long result = (state_of(descriptor).ready & (event | POLLERR | POLLHUP)) != 0 ? attempt(done) : -EAGAIN;
    if (result > 0) done += result;
    if (result == 0 || (result > 0 && done >= least)) return static_cast<long>(done);
    if (result == -EAGAIN && may_block) result = await_ready(descriptor, event);
    if (result < 0) return done > 0 ? static_cast<long>(done) : result;
  }
}

// A real file obeys the faults of its host's disk.
long use_disk(size_t bytes) {
  spend_time();
  return ask(Call::use_disk, static_cast<int64_t>(bytes));
}

}  // namespace

const sim::guest::DescriptorState& state_of(int descriptor) {
  static constexpr sim::guest::DescriptorState real;
  return descriptor >= 0 && descriptor < descriptor_limit ? channel->descriptors[descriptor] : real;
}

long await_ready(int descriptor, uint16_t events) {
  return wait_until(
      [=] { return !is_simulated(descriptor) || (state_of(descriptor).ready & (events | POLLERR | POLLHUP)) != 0; });
}

long receive(int descriptor, std::span<const iovec> pieces, int flags) {
  const size_t room = total_size(pieces);
  if (room == 0) return 0;
  const bool peeks = (flags & MSG_PEEK) != 0;
  return move_bytes(descriptor, POLLIN, flags, (flags & MSG_WAITALL) != 0 && !peeks ? room : 1, [&](size_t done) {
    const long size = ask(Call::read, descriptor, static_cast<int64_t>(std::min(room - done, transfer_bytes)), peeks);
    for_each_run(pieces, done, std::max(size, 0L),
                 [](uint8_t* to, const uint8_t* from, size_t run) { std::memcpy(to, from, run); });
    return size;
  });
}

long transmit(int descriptor, std::span<const iovec> pieces, int flags) {
  const size_t total = total_size(pieces);
  if (total == 0) return 0;
  return move_bytes(descriptor, POLLOUT, flags, total, [&](size_t done) {
    channel->size = std::min(total - done, transfer_bytes);
    for_each_run(pieces, done, channel->size,
                 [](const uint8_t* from, uint8_t* to, size_t run) { std::memcpy(to, from, run); });
    return ask(Call::write, descriptor);
  });
}

long open_simulated(Kind kind, int flags, int64_t value) {
  return ask(Call::open, static_cast<int64_t>(kind), (flags & O_NONBLOCK) == 0, value);
}

long open_both_ends(Kind kind, int flags, int* ends) {
  const long result = open_simulated(kind, flags);
  if (result < 0) return result;
  ends[0] = sim::guest::first_of(result);
  ends[1] = sim::guest::second_of(result);
  return 0;
}

long on_readv(int descriptor, const iovec* pieces, size_t count) {
  return is_simulated(descriptor) ? receive(descriptor, {pieces, count}, 0)
                                  : kernel(SYS_readv, descriptor, pieces, count);
}

long on_read(int descriptor, void* bytes, size_t size) {
  const iovec piece{bytes, size};
  return on_readv(descriptor, &piece, 1);
}

long on_writev(int descriptor, const iovec* pieces, size_t count) {
  if (is_simulated(descriptor)) return transmit(descriptor, {pieces, count}, 0);
  if (descriptor >= first_simulated) return -EBADF;
  const long error = use_disk(total_size({pieces, count}));
  return error < 0 ? error : kernel(SYS_writev, descriptor, pieces, count);
}

long on_write(int descriptor, void* bytes, size_t size) {
  const iovec piece{bytes, size};
  return on_writev(descriptor, &piece, 1);
}

long on_pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  if (is_simulated(descriptor)) return -ESPIPE;
  const long error = use_disk(size);
  return error < 0 ? error : kernel(SYS_pwrite64, descriptor, bytes, size, offset);
}

// The folder is thrown away after the run, so nothing need reach the real disk.
long on_fsync(int descriptor) { return is_simulated(descriptor) ? -EINVAL : use_disk(0); }

long on_close(int descriptor) {
  const bool was_simulated = is_simulated(descriptor);
  if (was_simulated) {
    forget_watches(descriptor);
    ask(Call::close, descriptor);
  }
  if (descriptor < first_simulated) return kernel(SYS_close, descriptor);
  return was_simulated ? 0 : -EBADF;
}

long on_close_range(unsigned first, unsigned last, unsigned flags) {
  if (flags != 0) return -EINVAL;
  for (unsigned descriptor = first; descriptor <= last && descriptor < descriptor_limit; ++descriptor) {
    on_close(static_cast<int>(descriptor));
  }
  return 0;
}

long on_dup(int descriptor) { return on_fcntl(descriptor, F_DUPFD, 0); }

long on_dup2(int descriptor, int copy) {
  if (!is_simulated(descriptor)) {
    const long result = descriptor < first_simulated ? kernel(SYS_dup2, descriptor, copy) : -EBADF;
    if (result >= 0 && is_simulated(copy)) ask(Call::close, copy);
    return result;
  }
  if (copy < 0 || copy >= descriptor_limit) return -EBADF;
  if (copy >= first_file && copy < first_simulated) {
    confess(Misdeed::uncontrolled, "moves a socket, pipe or standard stream to a descriptor from 3 to 511");
  }
  return ask(Call::duplicate, descriptor, copy);
}

long on_fcntl(int descriptor, int command, long argument) {
  if (!is_simulated(descriptor)) return kernel(SYS_fcntl, descriptor, command, argument);
  switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC: return ask(Call::duplicate, descriptor, -1);
    case F_GETFD: return descriptor < first_file ? 0 : FD_CLOEXEC;
    case F_SETFD: return 0;
    case F_GETFL: return O_RDWR | (state_of(descriptor).blocking ? 0 : O_NONBLOCK);
    case F_SETFL: return ask(Call::set_blocking, descriptor, (argument & O_NONBLOCK) == 0);
    default: return -EINVAL;
  }
}

long on_ioctl(int descriptor, unsigned request, int* argument) {
  if (!is_simulated(descriptor)) return kernel(SYS_ioctl, descriptor, request, argument);
  switch (request) {
    case FIOCLEX:
    case FIONCLEX: return 0;
    case FIONBIO: return ask(Call::set_blocking, descriptor, *argument == 0);
    case FIONREAD: *argument = static_cast<int>(ask(Call::unread, descriptor)); return 0;
    default: break;
  }
  // Runtimes flush a terminal at each line, so that a kill takes no printed line with it.
  if (state_of(descriptor).kind != Kind::terminal) return -ENOTTY;
  const bool gets = request == TCGETS || request == get_terminal_settings_2;
  if (gets) std::memset(argument, 0, terminal_settings_bytes);
  return gets || request == TCSETS || request == set_terminal_settings_2 ? 0 : -ENOTTY;
}

long on_lseek(int descriptor, off_t offset, int whence) {
  return is_simulated(descriptor) ? -ESPIPE : kernel(SYS_lseek, descriptor, offset, whence);
}

long on_fstat(int descriptor, struct stat* status) {
  if (!is_simulated(descriptor)) return kernel(SYS_fstat, descriptor, status);
  const Kind kind = state_of(descriptor).kind;
  *status = {};
  status->st_mode = S_IRUSR | S_IWUSR;
  status->st_mode |= kind == Kind::socket || kind == Kind::pair ? S_IFSOCK : kind == Kind::pipe ? S_IFIFO : S_IFCHR;
  status->st_ino = descriptor + 1;
  status->st_blksize = 4096;
  return 0;
}

long on_fstatat(int descriptor, const char* path, struct stat* status, int flags) {
  if (!path || *path == '\0') return on_fstat(descriptor, status);
  return kernel(SYS_newfstatat, descriptor, path, status, flags);
}

long on_pipe(int* ends) { return on_pipe2(ends, 0); }

long on_pipe2(int* ends, int flags) { return open_both_ends(Kind::pipe, flags, ends); }

long on_eventfd(unsigned value, int flags) {
  return open_simulated((flags & EFD_SEMAPHORE) != 0 ? Kind::semaphore : Kind::counter, flags, value);
}

}  // namespace klamm::preload
