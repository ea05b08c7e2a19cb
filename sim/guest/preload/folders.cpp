#include "sim/guest/preload/folders.h"

#include <linux/magic.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "sim/guest/preload/files.h"
#include "sim/guest/preload/paths.h"
#include "sim/guest/preload/real_files.h"
#include "sim/guest/shared/paths.h"

namespace klamm::preload {
namespace {

using Place = Location::Place;

// Does `real(folder, path)` or `simulated()`.
template <class Real, class Simulated>
long with_place(const Location& location, Real real, Simulated simulated) {
  if (location.error != 0) return location.error;
  if (location.place == Place::descriptor) {
    const Descriptor& entry = entry_of(location.descriptor);
    if (entry.real != 0) return real(AT_FDCWD, path_of_real(entry.real).c_str());
    if (machine->object(entry.object).kind != Kind::file) return 0;
  } else if (location.place != Place::simulated) {
    return real(location.descriptor, location.path.c_str());
  }
  spend_time();
  return simulated();
}

mode_t masked(mode_t mode) { return mode & 07777 & ~channel->heritage.file_mask; }

long open_real(const Location& location, int flags, mode_t mode) {
  const long real = kernel(SYS_openat, location.descriptor, location.path.c_str(), flags & ~O_CLOEXEC, masked(mode));
  if (real < 0) return real;
  if (location.path.view().ends_with("/libjvm.so")) note_jvm();
  return install({.is_loader_cache = location.path.view() == "/etc/ld.so.cache", .real = static_cast<int>(real)},
                 flags);
}

long give_text(std::string_view text, char* to, size_t room) {
  std::memcpy(to, text.data(), std::min(text.size(), room));
  return static_cast<long>(std::min(text.size(), room));
}

template <class Real>
long with_both(const Location& from, const Location& to, Call call, int64_t flags, Real real) {
  if (to.error != 0) return to.error;
  if (from.error == 0 && from.place != to.place) return -EXDEV;
  return with_place(from, real, [&] { return from.ask(call, flags, 0, to.path.view()); });
}

}  // namespace

long on_openat(int folder, const char* path, int flags, mode_t mode) {
  const Location location{folder, path,
                          (flags & O_NOFOLLOW) == 0 && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL)};
  if (location.error != 0) return location.error;
  switch (location.place) {
    case Place::descriptor:
      return on_fcntl(location.descriptor, (flags & O_CLOEXEC) != 0 ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
    case Place::entropy: return open_object(Kind::entropy, flags);
    case Place::simulated: {
      spend_time();
      const long file = location.ask(Call::open, flags, masked(mode));
      return file < 0 ? file : install({static_cast<ObjectId>(file)}, flags);
    }
    default: return open_real(location, flags, mode);
  }
}

long on_memfd_create(const char* /*name*/, unsigned flags) {
  return on_openat(AT_FDCWD, "/dev/shm", O_TMPFILE | O_RDWR | ((flags & MFD_CLOEXEC) != 0 ? O_CLOEXEC : 0), 0777);
}

long on_fstatat(int folder, const char* path, struct stat* status, int flags) {
  const bool means_own_folder = folder == AT_FDCWD && (flags & AT_EMPTY_PATH) != 0 && (!path || *path == '\0');
  const Location location{folder, means_own_folder ? "." : path, (flags & AT_SYMLINK_NOFOLLOW) == 0};
  if (location.error == 0 && location.place == Place::descriptor) return on_fstat(location.descriptor, status);
  if (location.place == Place::executable) {
    *status = {.st_nlink = 1, .st_mode = S_IFLNK | 0777};
    return 0;
  }
  return with_place(
      location,
      [&](int real, const char* name) {
        return level_status(kernel(SYS_newfstatat, real, name, status, flags), *status, name);
      },
      [&] {
        const long result = location.ask(Call::stat);
        if (result == 0) std::memcpy(status, machine->data, sizeof *status);
        return result;
      });
}

long on_faccessat(int folder, const char* path, int rights) {
  const Location location{folder, path, true};
  return with_place(
      location, [&](int real, const char* name) { return kernel(SYS_faccessat, real, name, rights); },
      [&] {
        const long result = location.ask(Call::stat);
        const mode_t own_rights = reinterpret_cast<struct stat*>(machine->data)->st_mode >> 6;
        return result == 0 && (rights & ~own_rights) != 0 ? -EACCES : result;
      });
}

long on_readlinkat(int folder, const char* path, char* target, size_t size) {
  Location location{folder, path, false};
  const bool is_descriptor = location.error == 0 && location.place == Place::descriptor;
  if (is_descriptor && path_behind(location.descriptor, location.path) < 0) location.path.assign("pipe:[0]");
  if (is_descriptor || location.place == Place::executable) return give_text(location.path.view(), target, size);
  return with_place(
      location, [&](int real, const char* name) { return kernel(SYS_readlinkat, real, name, target, size); },
      [&] {
        const long result = location.ask(Call::read_link);
        return result < 0 ? result : give_text({reinterpret_cast<char*>(machine->data), size_t(result)}, target, size);
      });
}

long on_mkdirat(int folder, const char* path, mode_t mode) {
  const Location location{folder, path, false};
  return with_place(
      location, [&](int real, const char* name) { return kernel(SYS_mkdirat, real, name, masked(mode)); },
      [&] { return location.ask(Call::make, S_IFDIR | masked(mode)); });
}

long on_mknodat(int folder, const char* path, mode_t mode) {
  const Location location{folder, path, false};
  const mode_t whole = ((mode & S_IFMT) == 0 ? S_IFREG : mode & S_IFMT) | masked(mode);
  return with_place(
      location, [&](int real, const char* name) { return kernel(SYS_mknodat, real, name, whole, 0); },
      [&] { return S_ISREG(whole) ? location.ask(Call::make, whole) : -EPERM; });
}

long on_symlinkat(const char* target, int folder, const char* path) {
  const Location location{folder, path, false};
  return with_place(
      location, [&](int real, const char* name) { return kernel(SYS_symlinkat, target, real, name); },
      [&] { return location.ask(Call::make, S_IFLNK | 0777, 0, target); });
}

long on_unlinkat(int folder, const char* path, int flags) {
  const Location location{folder, path, false};
  if (location.place == Place::descriptor || location.place == Place::executable) return -EPERM;
  return with_place(
      location, [&](int real, const char* name) { return kernel(SYS_unlinkat, real, name, flags); },
      [&] { return location.ask(Call::remove, (flags & AT_REMOVEDIR) != 0); });
}

long on_renameat(int folder, const char* path, int new_folder, const char* new_path, unsigned flags) {
  const Location from{folder, path, false};
  const Location to{new_folder, new_path, false};
  if (from.place == Place::descriptor || from.place == Place::executable) return -EPERM;
  return with_both(from, to, Call::rename, flags, [&](int real, const char* name) {
    return kernel(SYS_renameat2, real, name, to.descriptor, to.path.c_str(), flags);
  });
}

long on_linkat(int folder, const char* path, int new_folder, const char* new_path, int flags) {
  const Location from{folder, path, (flags & AT_SYMLINK_FOLLOW) != 0};
  const Location to{new_folder, new_path, false};
  return with_both(from, to, Call::link, 0, [&](int real, const char* name) {
    return kernel(SYS_linkat, real, name, to.descriptor, to.path.c_str(), flags);
  });
}

long on_fchmodat(int folder, const char* path, mode_t mode) {
  const Location location{folder, path, true};
  return with_place(
      location, [&](int real, const char* name) { return kernel(SYS_fchmodat, real, name, mode); },
      [&] { return location.ask(Call::set_mode, mode & 07777); });
}

long on_utimensat(int folder, const char* path, const timespec* times, int flags) {
  const Location location{folder, path, (flags & AT_SYMLINK_NOFOLLOW) == 0};
  return with_place(
      location, [&](int real, const char* name) { return kernel(SYS_utimensat, real, name, times, flags); },
      [&] {
        if (times && times[1].tv_nsec == UTIME_OMIT) return location.ask(Call::stat);
        const bool is_now = !times || times[1].tv_nsec == UTIME_NOW;
        return location.ask(Call::set_time,
                            is_now ? machine->now + machine->calendar_offset : microseconds_in(times[1]));
      });
}

long on_truncate(const char* path, int64_t size) {
  const Location location{AT_FDCWD, path, true};
  return with_place(
      location, [&](int /*real*/, const char* name) { return kernel(SYS_truncate, name, size); },
      [&] { return location.ask(Call::resize, size, false); });
}

long on_statfs(const char* path, struct statfs* facts) {
  const long error = on_faccessat(AT_FDCWD, path, F_OK);
  return error != 0 ? error : on_fstatfs(0, facts);
}

// Every disk looks the same: 64 GiB, half of them free.
long on_fstatfs(int /*descriptor*/, struct statfs* facts) {
  constexpr uint64_t blocks = 1 << 24;
  *facts = {EXT4_SUPER_MAGIC, page_bytes, blocks, blocks / 2, blocks / 2, blocks, blocks / 2, {}, NAME_MAX, page_bytes};
  return 0;
}

long on_chdir(const char* path) {
  const long folder = on_openat(AT_FDCWD, path, O_PATH | O_DIRECTORY, 0);
  if (folder < 0) return folder;
  const long result = on_fchdir(static_cast<int>(folder));
  on_close(static_cast<int>(folder));
  return result;
}

long on_fchdir(int descriptor) {
  Path path;
  const long size = path_behind(descriptor, path);
  if (size >= 0) std::memcpy(channel->heritage.folder, path.c_str(), size + 1);
  return std::min(size, 0L);
}

long on_getcwd(char* path, size_t size) {
  const size_t needed = std::strlen(channel->heritage.folder) + 1;
  return needed > size ? -ERANGE : give_text({channel->heritage.folder, needed}, path, size);
}

long on_umask(mode_t mask) { return std::exchange(channel->heritage.file_mask, mask & 0777); }

}  // namespace klamm::preload
