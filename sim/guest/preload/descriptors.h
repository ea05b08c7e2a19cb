// A process's table of descriptors. Their numbers are the simulation's, also where a real file stands behind one.
#pragma once

#include "sim/guest/preload/link.h"

namespace klamm::preload {

// That of a number which is not in use is not open.
Descriptor& entry_of(int descriptor);
// Null unless it is simulated.
Object* object_of(int descriptor);
inline ObjectId id_of(const Object& object) { return static_cast<ObjectId>(&object - machine->objects); }

// Under the lowest free number from `least` on. It takes over the reference or the real descriptor, even if it fails.
// `flags` may have O_CLOEXEC.
long install(Descriptor entry, int flags, int least = 0);
// `flags` may also have O_NONBLOCK.
long open_object(Kind kind, int flags);
// Of a pipe or a pair of Unix sockets.
long open_both_ends(Kind kind, int flags, int* ends);
void release(ObjectId id);
// As an exec does.
void close_marked_descriptors();

long on_close(int descriptor);
long on_close_range(unsigned first, unsigned last, unsigned flags);
long on_dup(int descriptor);
long on_dup2(int descriptor, int copy);
long on_dup3(int descriptor, int copy, int flags);
long on_fcntl(int descriptor, int command, long argument);
long on_ioctl(int descriptor, unsigned request, int* argument);
long on_pipe(int* ends);
long on_pipe2(int* ends, int flags);
long on_eventfd(unsigned value, int flags);
long on_signalfd(int descriptor, const uint64_t* signals, size_t size, int flags);

}  // namespace klamm::preload
