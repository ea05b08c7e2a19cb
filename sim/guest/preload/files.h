// The calls on open files and folders. Those on real ones take no simulated time, so that what is installed on the
// machine cannot shift a run.
#pragma once

#include <sys/stat.h>

#include "sim/guest/preload/streams.h"

namespace klamm::preload {

// With -1, at the file's own offset.
long read_file(int descriptor, Pieces pieces, int64_t offset);
long write_file(int descriptor, Pieces pieces, int64_t offset);
// Takes as long as the host's disk needs for that.
void await_disk_sync();

long on_pread(int descriptor, void* bytes, size_t size, int64_t offset);
long on_preadv(int descriptor, const iovec* pieces, size_t count, int64_t offset);
long on_pwrite(int descriptor, void* bytes, size_t size, int64_t offset);
long on_pwritev(int descriptor, const iovec* pieces, size_t count, int64_t offset);
long on_sendfile(int to, int from, int64_t* offset, size_t count);
long on_lseek(int descriptor, int64_t offset, int whence);
long on_fstat(int descriptor, struct stat* status);
long on_fsync(int descriptor);
long on_sync();
long on_ftruncate(int descriptor, int64_t size);
long on_fallocate(int descriptor, int mode, int64_t offset, int64_t size);
long on_getdents(int descriptor, uint8_t* entries, size_t size);

}  // namespace klamm::preload
