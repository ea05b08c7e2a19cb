#include "sim/guest/preload/files.h"

#include <dirent.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/guest/preload/real_files.h"

namespace klamm::preload {
namespace {

constexpr size_t most_listed_bytes = 256 << 20;
constexpr size_t sent_at_once = 256 << 10;

// Does `real(kernel's number)` or `simulated(object)`. Anything but a file gives `otherwise`.
template <class Real, class Simulated>
long with_file(int descriptor, long otherwise, Real real, Simulated simulated) {
  if (const int number = entry_of(descriptor).real) return real(number);
  if (object_of(descriptor)) spend_time();
  const Object* object = object_of(descriptor);
  if (!object) return -EBADF;
  return object->kind == Kind::file ? simulated(id_of(*object)) : otherwise;
}

// Memory for the time of one call. There is no heap here.
class Scratch {
 public:
  explicit Scratch(size_t size)
      : size_(size),
        bytes_(from_word<uint8_t*>(
            kernel(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { kernel(SYS_munmap, bytes_, size_); }

  uint8_t* bytes() const { return bytes_; }

 private:
  size_t size_;
  uint8_t* bytes_;
};

// In the order of their names, since the kernel's depends on the disk.
long list_real(Descriptor& folder, uint8_t* entries, size_t room) {
  const Scratch scratch{2 * most_listed_bytes};
  kernel(SYS_lseek, folder.real, 0, SEEK_SET);
  size_t size = 0;
  while (const long more = kernel(SYS_getdents64, folder.real, scratch.bytes() + size, most_listed_bytes - size)) {
    if (more < 0) return more;
    size += more;
  }
  auto* const first = reinterpret_cast<dirent64**>(scratch.bytes() + size);
  dirent64** last = first;
  for (size_t at = 0; at < size; at += (*last++)->d_reclen) *last = reinterpret_cast<dirent64*>(scratch.bytes() + at);
  std::sort(first, last,
            [](const dirent64* one, const dirent64* other) { return std::strcmp(one->d_name, other->d_name) < 0; });
  self->lists_real_folder = true;
  size_t given = 0;
  for (dirent64** next = first + folder.listed; next < last && given + (*next)->d_reclen <= room; ++next) {
    (*next)->d_off = ++folder.listed;
    std::memcpy(entries + given, *next, (*next)->d_reclen);
    given += (*next)->d_reclen;
  }
  return static_cast<long>(given);
}

// Moves the bytes in as many calls as they need. `call(done, size)` gives how many it has moved.
template <class Move>
long in_transfers(size_t total, Move call) {
  size_t done = 0;
  while (done < total) {
    const size_t size = std::min(total - done, transfer_bytes);
    const long moved = call(done, size);
    if (moved < 0 && done == 0) return moved;
    done += std::max(moved, 0L);
    if (moved < static_cast<long>(size)) break;
  }
  return static_cast<long>(done);
}

int64_t further(int64_t offset, size_t done) { return offset < 0 ? offset : offset + static_cast<int64_t>(done); }

// It takes no time, and so only goes forward: a program that polls one place must let others run.
bool take_read_ahead(int descriptor, Pieces pieces, int64_t offset) {
  sim::guest::ReadAhead& ahead = machine->read_ahead;
  const size_t size = total_size(pieces);
  if (ahead.file == 0 || entry_of(descriptor).object != ahead.file || offset <= ahead.last_read ||
      static_cast<int64_t>(size) > ahead.size - (offset - ahead.offset))
    return false;
  scatter(pieces, 0, ahead.bytes + (offset - ahead.offset), size);
  ahead.last_read = offset;
  return true;
}

}  // namespace

long read_file(int descriptor, Pieces pieces, int64_t offset) {
  if (take_read_ahead(descriptor, pieces, offset)) return static_cast<long>(total_size(pieces));
  return with_file(
      descriptor, -ESPIPE, [&](int real) { return kernel(SYS_preadv2, real, pieces.data(), pieces.size(), offset); },
      [&](ObjectId file) {
        return in_transfers(total_size(pieces), [&](size_t done, size_t size) {
          const long read = ask(Call::read, file, static_cast<int64_t>(size), further(offset, done));
          scatter(pieces, done, machine->data, std::max(read, 0L));
          return read;
        });
      });
}

long write_file(int descriptor, Pieces pieces, int64_t offset) {
  if (object_of(descriptor)) sleep_for(machine->disk_latency);
  return with_file(
      descriptor, -ESPIPE, [&](int real) { return kernel(SYS_pwritev2, real, pieces.data(), pieces.size(), offset); },
      [&](ObjectId file) {
        const long written = in_transfers(total_size(pieces), [&](size_t done, size_t size) {
          gather(pieces, done, machine->data, size);
          return ask_with(size, Call::write, file, further(offset, done));
        });
        const long error = written > 0 && (machine->object(file).flags & O_DSYNC) != 0 ? on_fsync(descriptor) : 0;
        return error < 0 ? error : written;
      });
}

void await_disk_sync() {
  const uint64_t luck = scramble(machine->schedule_key ^ machine->now);
  sleep_for(machine->sync_latency / 2 + static_cast<int64_t>(luck % (machine->sync_latency + 1)) +
            machine->disk_latency);
}

long on_pread(int descriptor, void* bytes, size_t size, int64_t offset) {
  const iovec piece{bytes, size};
  return on_preadv(descriptor, &piece, 1, offset);
}

long on_preadv(int descriptor, const iovec* pieces, size_t count, int64_t offset) {
  return offset < 0 ? -EINVAL : read_file(descriptor, {pieces, count}, offset);
}

long on_pwrite(int descriptor, void* bytes, size_t size, int64_t offset) {
  const iovec piece{bytes, size};
  return on_pwritev(descriptor, &piece, 1, offset);
}

long on_pwritev(int descriptor, const iovec* pieces, size_t count, int64_t offset) {
  return offset < 0 ? -EINVAL : write_file(descriptor, {pieces, count}, offset);
}

long on_sendfile(int to, int from, int64_t* offset, size_t count) {
  const int64_t start = offset ? *offset : on_lseek(from, 0, SEEK_CUR);
  if (start < 0) return -EINVAL;
  const Scratch scratch{sent_at_once};
  const long read = on_pread(from, scratch.bytes(), std::min(count, sent_at_once), start);
  const long sent = read <= 0 ? read : on_write(to, scratch.bytes(), read);
  if (sent > 0 && offset) *offset += sent;
  if (sent > 0 && !offset) on_lseek(from, sent, SEEK_CUR);
  return sent;
}

long on_lseek(int descriptor, int64_t offset, int whence) {
  return with_file(
      descriptor, -ESPIPE,
      [&](int real) {
        if (whence == SEEK_SET) entry_of(descriptor).listed = offset;
        return kernel(SYS_lseek, real, offset, whence);
      },
      [&](ObjectId file) { return ask(Call::seek, file, offset, whence); });
}

long on_fstat(int descriptor, struct stat* status) {
  const Object* object = object_of(descriptor);
  if (object && object->kind != Kind::file) {
    *status = {.st_ino = id_of(*object), .st_nlink = 1, .st_mode = S_IRUSR | S_IWUSR, .st_blksize = page_bytes};
    status->st_mode |= object->is_socket() ? S_IFSOCK : object->kind == Kind::pipe ? S_IFIFO : S_IFCHR;
    return 0;
  }
  return with_file(
      descriptor, 0, [&](int real) { return level_status(kernel(SYS_fstat, real, status), *status, {}); },
      [&](ObjectId file) {
        const long result = ask(Call::stat, file);
        std::memcpy(status, machine->data, sizeof *status);
        return result;
      });
}

// No real file need reach the real disk.
long on_fsync(int descriptor) {
  if (object_of(descriptor)) await_disk_sync();
  return with_file(
      descriptor, -EINVAL, [](int /*real*/) { return 0L; }, [](ObjectId file) { return ask(Call::sync, file); });
}

long on_sync() {
  await_disk_sync();
  return ask(Call::sync_all);
}

long on_ftruncate(int descriptor, int64_t size) {
  return with_file(
      descriptor, -EINVAL, [&](int real) { return kernel(SYS_ftruncate, real, size); },
      [&](ObjectId file) { return ask(Call::resize, file, size, false); });
}

long on_fallocate(int descriptor, int mode, int64_t offset, int64_t size) {
  if (mode == FALLOC_FL_KEEP_SIZE) return 0;
  if (mode != 0) return -EOPNOTSUPP;
  return with_file(
      descriptor, -ESPIPE, [&](int real) { return kernel(SYS_fallocate, real, mode, offset, size); },
      [&](ObjectId file) { return ask(Call::resize, file, offset + size, true); });
}

long on_getdents(int descriptor, uint8_t* entries, size_t size) {
  return with_file(
      descriptor, -ENOTDIR, [&](int /*real*/) { return list_real(entry_of(descriptor), entries, size); },
      [&](ObjectId folder) {
        const long listed = ask(Call::list, folder, static_cast<int64_t>(std::min(size, transfer_bytes)));
        std::memcpy(entries, machine->data, std::max(listed, 0L));
        return listed;
      });
}

}  // namespace klamm::preload
