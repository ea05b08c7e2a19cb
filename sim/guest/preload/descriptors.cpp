#include "sim/guest/preload/descriptors.h"

#include <linux/close_range.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include <utility>

#include "sim/guest/preload/file_locks.h"
#include "sim/guest/preload/interfaces.h"
#include "sim/guest/preload/polling.h"

namespace klamm::preload {
namespace {

// What glibc asks with since 2.42.
constexpr unsigned get_terminal_settings_2 = 0x802c542a;
constexpr unsigned set_terminal_settings_2 = 0x402c542b;
constexpr size_t terminal_settings_bytes = 36;
constexpr int changeable_flags = O_NONBLOCK | O_APPEND;

void drop(const Descriptor& entry) {
  if (entry.real != 0) kernel(SYS_close, entry.real);
  if (entry.object != 0) release(entry.object);
}

long duplicate(int descriptor, int flags, int least) {
  Descriptor copy = entry_of(descriptor);
  if (!copy.is_open()) return -EBADF;
  if (least < 0 || least >= most_descriptors) return -EINVAL;
  if (copy.object != 0) ++machine->object(copy.object).references;
  if (copy.real != 0) copy.real = static_cast<int>(kernel(SYS_dup, copy.real));
  return copy.real < 0 ? copy.real : install(copy, flags, least);
}

// Runtimes flush a terminal at each line, so that a kill takes no printed line with it.
long control_terminal(unsigned request, int* argument) {
  const bool gets = request == TCGETS || request == get_terminal_settings_2;
  if (gets) std::memset(argument, 0, terminal_settings_bytes);
  if (request == TIOCGWINSZ) *reinterpret_cast<winsize*>(argument) = {};
  const bool sets = (request >= TCSETS && request <= TCSETSF) || request == set_terminal_settings_2;
  return gets || sets || request == TIOCGWINSZ ? 0 : -ENOTTY;
}

}  // namespace

Descriptor& entry_of(int descriptor) {
  static Descriptor closed;
  return descriptor >= 0 && descriptor < most_descriptors ? channel->descriptors[descriptor] : closed;
}

Object* object_of(int descriptor) {
  const ObjectId id = entry_of(descriptor).object;
  return id != 0 ? &machine->object(id) : nullptr;
}

long install(Descriptor entry, int flags, int least) {
  int number = least;
  while (entry_of(number).is_open()) ++number;
  if (number == most_descriptors) {
    drop(entry);
    return -EMFILE;
  }
  entry.closes_on_exec = (flags & O_CLOEXEC) != 0;
  entry_of(number) = entry;
  channel->heritage.descriptors_used = std::max(channel->heritage.descriptors_used, number + 1);
  return number;
}

long open_object(Kind kind, int flags) {
  const ObjectId id = machine->create(kind, O_RDWR | (flags & O_NONBLOCK));
  return id == 0 ? -ENFILE : install({id}, flags);
}

long open_both_ends(Kind kind, int flags, int* ends) {
  const long first = open_object(kind, flags);
  const long second = first < 0 ? first : open_object(kind, flags);
  if (second < 0) {
    on_close(static_cast<int>(first));
    return second;
  }
  ends[0] = static_cast<int>(first);
  ends[1] = static_cast<int>(second);
  for (int side = 0; side < 2; ++side) {
    Object& end = *object_of(ends[side]);
    end.peer = entry_of(ends[1 - side]).object;
    end.is_connected = true;
    if (kind == Kind::pipe) end.flags = (end.flags & ~O_ACCMODE) | (side == 0 ? O_RDONLY : O_WRONLY);
  }
  return 0;
}

void release(ObjectId id) {
  machine->release(id, [](ObjectId ended) { post(Call::close, ended); });
}

void close_marked_descriptors() {
  for (int descriptor = 0; descriptor < channel->heritage.descriptors_used; ++descriptor) {
    if (entry_of(descriptor).closes_on_exec) on_close(descriptor);
  }
}

long on_close(int descriptor) {
  if (!entry_of(descriptor).is_open()) return -EBADF;
  if (entry_of(descriptor).object != 0) forget_watches(descriptor);
  drop(std::exchange(entry_of(descriptor), {}));
  return 0;
}

long on_close_range(unsigned first, unsigned last, unsigned flags) {
  for (unsigned number = first; number <= last && number < unsigned(channel->heritage.descriptors_used); ++number) {
    const int descriptor = static_cast<int>(number);
    if ((flags & CLOSE_RANGE_CLOEXEC) != 0) {
      on_fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    } else {
      on_close(descriptor);
    }
  }
  return 0;
}

long on_dup(int descriptor) { return duplicate(descriptor, 0, 0); }

long on_dup2(int descriptor, int copy) {
  return descriptor == copy && entry_of(descriptor).is_open() ? copy : on_dup3(descriptor, copy, 0);
}

long on_dup3(int descriptor, int copy, int flags) {
  if (!entry_of(descriptor).is_open() || copy < 0 || copy >= most_descriptors) return -EBADF;
  if (descriptor == copy) return -EINVAL;
  on_close(copy);
  return duplicate(descriptor, flags, copy);
}

long on_fcntl(int descriptor, int command, long argument) {
  Descriptor& entry = entry_of(descriptor);
  if (!entry.is_open()) return -EBADF;
  switch (command) {
    case F_DUPFD: return duplicate(descriptor, 0, static_cast<int>(argument));
    case F_DUPFD_CLOEXEC: return duplicate(descriptor, O_CLOEXEC, static_cast<int>(argument));
    case F_GETFD: return entry.closes_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD: entry.closes_on_exec = (argument & FD_CLOEXEC) != 0; return 0;
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_GETLK:
    case F_OFD_SETLK:
    case F_OFD_SETLKW: return lock_range(descriptor, command, *from_word<struct flock*>(argument));
    default: break;
  }
  if (entry.real != 0)
    return command == F_GETFL || command == F_SETFL ? kernel(SYS_fcntl, entry.real, command, argument) : -EINVAL;
  int32_t& flags = object_of(descriptor)->flags;
  switch (command) {
    case F_GETFL: return flags;
    case F_SETFL: flags = (flags & ~changeable_flags) | (static_cast<int>(argument) & changeable_flags); return 0;
    case F_GETPIPE_SZ:
    case F_SETPIPE_SZ: return inbox_bytes;
    default: return -EINVAL;
  }
}

long on_ioctl(int descriptor, unsigned request, int* argument) {
  const Descriptor& entry = entry_of(descriptor);
  if (!entry.is_open()) return -EBADF;
  if (request == FIOCLEX || request == FIONCLEX)
    return on_fcntl(descriptor, F_SETFD, request == FIOCLEX ? FD_CLOEXEC : 0);
  if (entry.real != 0)
    return request == FIONREAD || request == FIONBIO ? kernel(SYS_ioctl, entry.real, request, argument) : -ENOTTY;
  Object& object = *object_of(descriptor);
  if (request == FIONBIO) {
    object.flags = (object.flags & ~O_NONBLOCK) | (*argument != 0 ? O_NONBLOCK : 0);
    return 0;
  }
  if (request == FIONREAD && object.kind != Kind::file) {
    *argument = static_cast<int>(object.inbox_size);
    return 0;
  }
  if (object.is_socket()) return describe_interfaces(request, argument);
  return object.kind == Kind::terminal ? control_terminal(request, argument) : -ENOTTY;
}

long on_pipe(int* ends) { return on_pipe2(ends, 0); }

long on_pipe2(int* ends, int flags) { return open_both_ends(Kind::pipe, flags, ends); }

long on_eventfd(unsigned value, int flags) {
  const long descriptor = open_object((flags & EFD_SEMAPHORE) != 0 ? Kind::semaphore : Kind::counter, flags);
  if (descriptor >= 0) object_of(static_cast<int>(descriptor))->count = value;
  return descriptor;
}

long on_signalfd(int descriptor, const uint64_t* signals, size_t /*size*/, int flags) {
  if (descriptor == -1) descriptor = static_cast<int>(open_object(Kind::signals, flags));
  if (descriptor < 0) return descriptor;
  Object* object = object_of(descriptor);
  if (!object || object->kind != Kind::signals) return -EINVAL;
  object->count = *signals;
  return descriptor;
}

}  // namespace klamm::preload
