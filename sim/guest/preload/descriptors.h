// The system calls on descriptors. Klamm keeps what is behind a simulated one; waiting happens on this side.
#pragma once

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <span>

#include "sim/guest/preload/link.h"

namespace klamm::preload {

// That of a real file is `closed`.
const sim::guest::DescriptorState& state_of(int descriptor);
inline bool is_simulated(int descriptor) { return state_of(descriptor).kind != Kind::closed; }
// Gives 0 once one of the events or an error shows, as `wait_for` does.
long await_ready(int descriptor, uint16_t events);

// `flags` are those of recv and send.
long receive(int descriptor, std::span<const iovec> pieces, int flags);
long transmit(int descriptor, std::span<const iovec> pieces, int flags);
// `flags` may have O_NONBLOCK.
long open_simulated(Kind kind, int flags, int64_t value = 0);
long open_both_ends(Kind kind, int flags, int* ends);

long on_read(int descriptor, void* bytes, size_t size);
long on_readv(int descriptor, const iovec* pieces, size_t count);
long on_write(int descriptor, void* bytes, size_t size);
long on_writev(int descriptor, const iovec* pieces, size_t count);
long on_pwrite(int descriptor, const void* bytes, size_t size, off_t offset);
long on_fsync(int descriptor);
long on_close(int descriptor);
long on_close_range(unsigned first, unsigned last, unsigned flags);
long on_dup(int descriptor);
long on_dup2(int descriptor, int copy);
long on_fcntl(int descriptor, int command, long argument);
long on_ioctl(int descriptor, unsigned request, int* argument);
long on_lseek(int descriptor, off_t offset, int whence);
long on_fstat(int descriptor, struct stat* status);
long on_fstatat(int descriptor, const char* path, struct stat* status, int flags);
long on_pipe(int* ends);
long on_pipe2(int* ends, int flags);
long on_eventfd(unsigned value, int flags);

}  // namespace klamm::preload
