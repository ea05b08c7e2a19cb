// Reading and writing whatever stands behind a descriptor.
#pragma once

#include <sys/socket.h>
#include <sys/uio.h>

#include "sim/guest/preload/descriptors.h"
#include "sim/guest/preload/threads.h"

namespace klamm::preload {

using Pieces = std::span<const iovec>;

size_t total_size(Pieces pieces);
// These two copy `size` bytes, and skip the first `skipped` of the pieces.
void gather(Pieces pieces, size_t skipped, uint8_t* to, size_t size);
void scatter(Pieces pieces, size_t skipped, const uint8_t* from, size_t size);

// POLLIN, POLLOUT, ... The process is roused when they change.
uint16_t readiness_of(Object& object);
// Gives 0 once one of the events or an error shows, or -EAGAIN if it may not wait or its timeout passes.
long await_ready(int descriptor, uint16_t event, int flags = 0);

// `flags` are those of recv and send.
long receive(int descriptor, Pieces pieces, int flags);
long transmit(int descriptor, Pieces pieces, int flags);

long on_read(int descriptor, void* bytes, size_t size);
long on_readv(int descriptor, const iovec* pieces, size_t count);
long on_write(int descriptor, void* bytes, size_t size);
long on_writev(int descriptor, const iovec* pieces, size_t count);
long on_getrandom(uint8_t* bytes, size_t size);

}  // namespace klamm::preload
