#include "sim/guest/preload/unix_sockets.h"

#include <sys/stat.h>
#include <sys/un.h>

#include "sim/guest/preload/paths.h"
#include "sim/guest/preload/streams.h"

namespace klamm::preload {
namespace {

using SocketName = Text<sizeof(Object::name) + 1>;

// An abstract name begins with a zero byte; a path ends at one.
SocketName name_in(const sockaddr* address, socklen_t size) {
  const char* letters = reinterpret_cast<const sockaddr_un*>(address)->sun_path;
  const size_t room = std::min(std::max<size_t>(size, sizeof(sa_family_t)) - sizeof(sa_family_t), sizeof(Object::name));
  if (room == 0 || letters[0] == '\0') return SocketName{{letters, room}};
  const Location location{AT_FDCWD, SocketName{{letters, strnlen(letters, room)}}.c_str(), true};
  return SocketName{location.place == Location::Place::simulated ? location.path.view()
                                                                 : std::string_view{letters, strnlen(letters, room)}};
}

Object* listener_named(std::string_view name) {
  for (Object& each : std::span{machine->objects, size_t(machine->objects_used)}) {
    if (each.kind == Kind::unix_socket && each.listens && std::string_view{each.name, each.name_size} == name)
      return &each;
  }
  return nullptr;
}

}  // namespace

long bind_unix(Object& socket, const sockaddr* address, socklen_t size) {
  const SocketName name = name_in(address, size);
  if (address->sa_family != AF_UNIX || socket.name_size > 0) return -EINVAL;
  const Location location{AT_FDCWD, name.c_str(), false};
  // Nothing is left in a real folder, where other runs would find it.
  if (location.place == Location::Place::simulated) {
    if (const long error = location.ask(Call::make, S_IFSOCK | 0755)) return error == -EEXIST ? -EADDRINUSE : error;
    if (Object* unlinked = listener_named(name.view())) unlinked->name_size = 0;
  } else if (listener_named(name.view())) {
    return -EADDRINUSE;
  }
  std::ranges::copy(name.view(), socket.name);
  socket.name_size = name.view().size();
  return 0;
}

long connect_unix(Object& socket, const sockaddr* address, socklen_t size) {
  if (address->sa_family != AF_UNIX) return -EINVAL;
  if (socket.is_connected) return -EISCONN;
  const SocketName name = name_in(address, size);
  Object* listener = listener_named(name.view());
  if (!listener) {
    const Location location{AT_FDCWD, name.c_str(), false};
    const bool exists = location.place == Location::Place::simulated && location.ask(Call::stat) == 0;
    return exists || *name.c_str() == '\0' ? -ECONNREFUSED : -ENOENT;
  }
  socket.peer = machine->create(Kind::unix_socket, O_RDWR);
  if (socket.peer == 0) return -ENFILE;
  Object& far_end = machine->object(socket.peer);
  socket.is_connected = far_end.is_connected = true;
  far_end.peer = id_of(socket);
  far_end.listener = id_of(*listener);
  far_end.count = machine->changes;
  std::copy_n(listener->name, far_end.name_size = listener->name_size, far_end.name);
  ++listener->count;
  machine->touch(far_end.listener);
  return 0;
}

long accept_unix(Object& listener) {
  Object* first = nullptr;
  for (Object& each : std::span{machine->objects, size_t(machine->objects_used)}) {
    if (each.kind == Kind::unix_socket && each.listener == id_of(listener) && (!first || each.count < first->count))
      first = &each;
  }
  if (!first) return -EAGAIN;
  --listener.count;
  first->listener = 0;
  return id_of(*first);
}

long send_with_descriptors(int descriptor, const msghdr& message, int flags) {
  const cmsghdr* control = CMSG_FIRSTHDR(&message);
  if (control && control->cmsg_type == SCM_RIGHTS) {
    const std::span numbers{reinterpret_cast<const int*>(CMSG_DATA(control)),
                            (control->cmsg_len - CMSG_LEN(0)) / sizeof(int)};
    if (const long ending = await_ready(descriptor, POLLOUT, flags)) return ending;
    if (machine->enclosure_count + numbers.size() > std::size(machine->enclosures)) return -ETOOMANYREFS;
    for (const int number : numbers) {
      if (entry_of(number).real != 0) confess(Misdeed::uncontrolled, "passes a real file over a Unix socket");
      if (!object_of(number)) return -EBADF;
    }
    const ObjectId receiver = object_of(descriptor)->peer;
    for (const int number : receiver != 0 ? numbers : numbers.first(0)) {
      const Object& far_end = machine->object(receiver);
      machine->enclosures[machine->enclosure_count++] = {receiver, entry_of(number).object,
                                                         far_end.bytes_taken + far_end.inbox_size};
      ++object_of(number)->references;
    }
  }
  return transmit(descriptor, {message.msg_iov, message.msg_iovlen}, flags);
}

long receive_with_descriptors(int descriptor, msghdr& message, int flags) {
  const long result = receive(descriptor, {message.msg_iov, message.msg_iovlen}, flags);
  const Object* socket = object_of(descriptor);
  if (result < 0 || !socket) return result;
  cmsghdr* control = CMSG_FIRSTHDR(&message);
  const size_t room = control ? (message.msg_controllen - CMSG_LEN(0)) / sizeof(int) : 0;
  size_t count = 0;
  message.msg_flags = 0;
  while (const ObjectId id = machine->take_enclosed(id_of(*socket), socket->bytes_taken)) {
    if (count == room) release(id);
    const long number = count < room ? install({id}, (flags & MSG_CMSG_CLOEXEC) != 0 ? O_CLOEXEC : 0) : -EMFILE;
    if (number >= 0) reinterpret_cast<int*>(CMSG_DATA(control))[count++] = static_cast<int>(number);
    if (number < 0) message.msg_flags = MSG_CTRUNC;
  }
  message.msg_namelen = 0;
  message.msg_controllen = count > 0 ? CMSG_LEN(count * sizeof(int)) : 0;
  if (count > 0) *control = {message.msg_controllen, SOL_SOCKET, SCM_RIGHTS};
  return result;
}

}  // namespace klamm::preload
