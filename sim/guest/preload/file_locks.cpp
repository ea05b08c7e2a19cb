#include "sim/guest/preload/file_locks.h"

#include <sys/file.h>

#include "sim/guest/preload/descriptors.h"
#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

constexpr int lock_retry_ms = 5;

long ask_for_lock(int descriptor, const LockRequest& request, bool waits) {
  while (true) {
    spend_time();
    const Object* file = object_of(descriptor);
    if (!file || file->kind != Kind::file) return entry_of(descriptor).is_open() ? 0 : -EBADF;
    const long result = ask_about({reinterpret_cast<const char*>(&request), sizeof request}, Call::lock, id_of(*file));
    if (result != -EAGAIN || !waits) return result;
    const long ending = wait_until([] { return false; }, Deadline::after_ms(lock_retry_ms));
    if (ending != -ETIMEDOUT) return ending;
  }
}

}  // namespace

long lock_range(int descriptor, int command, struct flock& range) {
  const LockRequest request{
      .begin = range.l_start,
      .end = range.l_len <= 0 ? INT64_MAX : range.l_start + std::min(range.l_len, INT64_MAX - range.l_start),
      .type = range.l_type,
      .of_process = command == F_GETLK || command == F_SETLK || command == F_SETLKW,
      .only_asks = command == F_GETLK || command == F_OFD_GETLK};
  const long result = ask_for_lock(descriptor, request, command == F_SETLKW || command == F_OFD_SETLKW);
  if (!request.only_asks) return result;
  range.l_type = static_cast<short>(result == 0 ? F_UNLCK : result == -EAGAIN ? F_WRLCK : F_RDLCK);
  return 0;
}

// Its locks have nothing to do with those on ranges, so they are kept before the file's start.
long on_flock(int descriptor, int operation) {
  const int type = (operation & LOCK_UN) != 0 ? F_UNLCK : (operation & LOCK_EX) != 0 ? F_WRLCK : F_RDLCK;
  return ask_for_lock(descriptor, {-1, 0, static_cast<int16_t>(type)}, (operation & LOCK_NB) == 0);
}

}  // namespace klamm::preload
