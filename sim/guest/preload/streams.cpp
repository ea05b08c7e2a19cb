#include "sim/guest/preload/streams.h"

#include <sys/signalfd.h>

#include <utility>

#include "sim/guest/preload/files.h"
#include "sim/guest/preload/interfaces.h"
#include "sim/guest/preload/polling.h"
#include "sim/guest/preload/signals.h"

namespace klamm::preload {
namespace {

// Calls `copy(in_pieces, done, size)` for the `size` bytes that follow the first `skipped`.
template <class Copy>
void for_each_run(Pieces pieces, size_t skipped, size_t size, Copy copy) {
  size_t done = 0;
  for (const iovec& piece : pieces) {
    const size_t passed = std::min(skipped, piece.iov_len);
    const size_t run = std::min(piece.iov_len - passed, size - done);
    skipped -= passed;
    if (run > 0) copy(static_cast<uint8_t*>(piece.iov_base) + passed, done, run);
    done += run;
  }
}

template <class Value>
long give_whole(const Value& value, Pieces pieces) {
  scatter(pieces, 0, reinterpret_cast<const uint8_t*>(&value), sizeof value);
  return sizeof value;
}

bool has_room(const Object& writer) {
  return writer.peer != 0 && machine->object(writer.peer).inbox_size + PIPE_BUF <= inbox_bytes;
}

uint16_t readiness_of_stream(const Object& end) {
  if (end.listens) return end.count > 0 ? POLLIN : 0;
  if (!end.is_connected) return POLLOUT | POLLHUP;
  const uint16_t readable = end.inbox_size > 0 ? POLLIN : 0;
  const uint16_t writable = has_room(end) || end.output_ended ? POLLOUT : 0;
  if (end.kind == Kind::pipe && (end.flags & O_ACCMODE) == O_RDONLY) return readable | (end.input_ended ? POLLHUP : 0);
  if (end.kind == Kind::pipe) return writable | (end.output_ended ? POLLERR : 0);
  return readable | writable | (end.input_ended ? POLLIN | POLLRDHUP : 0) |
         (end.input_ended && end.output_ended ? POLLHUP : 0);
}

void take_from_inbox(Object& object, size_t size) {
  const bool was_full = object.inbox_size + PIPE_BUF > inbox_bytes;
  object.inbox_begin += size;
  object.inbox_size -= size;
  object.bytes_taken += size;
  if (object.peer != 0 && was_full) machine->touch(object.peer);
  if (object.kind == Kind::tcp) post(Call::consumed, id_of(object), static_cast<int64_t>(size));
}

long read_stream(Object& object, Pieces pieces, size_t done, size_t room, bool peeks) {
  const size_t size = std::min<size_t>(room, object.inbox_size);
  if (size == 0 && object.error != 0) return -object.error;
  if (size == 0) return object.input_ended ? 0 : object.is_connected ? -EAGAIN : -ENOTCONN;
  scatter(pieces, done, machine->inbox(id_of(object)), size);
  if (!peeks) take_from_inbox(object, size);
  return static_cast<long>(size);
}

long read_datagram(Object& object, Pieces pieces, size_t room, int flags) {
  const uint8_t* datagram = machine->inbox(id_of(object));
  uint16_t whole = 0;
  std::memcpy(&whole, datagram, sizeof whole);
  const size_t size = std::min<size_t>(whole, room);
  scatter(pieces, 0, datagram + sizeof whole, size);
  if ((flags & MSG_PEEK) == 0) take_from_inbox(object, sizeof whole + whole);
  return static_cast<long>((flags & MSG_TRUNC) != 0 ? whole : size);
}

long read_some(Object& object, Pieces pieces, size_t done, size_t room, int flags) {
  switch (object.kind) {
    case Kind::pipe:
    case Kind::tcp:
    case Kind::unix_socket: return read_stream(object, pieces, done, room, (flags & MSG_PEEK) != 0);
    case Kind::netlink:
    case Kind::udp: return read_datagram(object, pieces, room, flags);
    case Kind::counter:
    case Kind::timer: return room < sizeof object.count ? -EINVAL : give_whole(std::exchange(object.count, 0), pieces);
    case Kind::semaphore:
      return room < sizeof object.count ? -EINVAL : (--object.count, give_whole(uint64_t{1}, pieces));
    case Kind::signals:
      if (room < sizeof(signalfd_siginfo)) return -EINVAL;
      return give_whole(signalfd_siginfo{.ssi_signo = uint32_t(take_signal_among(object.count))}, pieces);
    case Kind::entropy:
      for_each_run(pieces, 0, room, [](uint8_t* to, size_t /*done*/, size_t run) { on_getrandom(to, run); });
      return static_cast<long>(room);
    default: return -EINVAL;
  }
}

// Much at once is not worth posting, and should meet the socket's window.
long pass_on(Call call, int64_t subject, Pieces pieces, size_t done, size_t left) {
  if (left <= most_posted) {
    gather(pieces, done, post(call, subject, 0, left), left);
    return static_cast<long>(left);
  }
  const size_t size = std::min(left, transfer_bytes);
  gather(pieces, done, machine->data, size);
  ask_with(size, call, subject);
  return static_cast<long>(size);
}

long write_some(Object& object, Pieces pieces, size_t done, size_t left) {
  if (object.error != 0) return -object.error;
  if (object.output_ended) return -EPIPE;
  switch (object.kind) {
    case Kind::terminal: return pass_on(Call::print, static_cast<int64_t>(object.count), pieces, done, left);
    case Kind::tcp: return object.is_connected ? pass_on(Call::send, id_of(object), pieces, done, left) : -EPIPE;
    case Kind::udp: return pass_on(Call::send, id_of(object), pieces, done, left);
    case Kind::pipe:
    case Kind::unix_socket: {
      if (!object.is_connected) return -ENOTCONN;
      const size_t size = std::min<size_t>(left, inbox_bytes - machine->object(object.peer).inbox_size);
      for_each_run(pieces, done, size,
                   [&](const uint8_t* from, size_t /*done*/, size_t run) { machine->deliver(object.peer, from, run); });
      return static_cast<long>(size);
    }
    case Kind::counter:
    case Kind::semaphore: {
      uint64_t added = 0;
      if (left < sizeof added) return -EINVAL;
      gather(pieces, 0, reinterpret_cast<uint8_t*>(&added), sizeof added);
      object.count += added;
      machine->touch(id_of(object));
      return sizeof added;
    }
    case Kind::netlink: {
      nlmsghdr request{};
      gather(pieces, 0, reinterpret_cast<uint8_t*>(&request), std::min(left, sizeof request));
      answer_routing_request(id_of(object), request);
      return static_cast<long>(left);
    }
    case Kind::entropy: return static_cast<long>(left);
    default: return -EINVAL;
  }
}

// Repeats `attempt(object, done)`, which moves some of the bytes after the first `done`, until `least` have been moved.
template <class Attempt>
long move_bytes(int descriptor, uint16_t event, int flags, size_t least, Attempt attempt) {
  size_t done = 0;
  while (true) {
    spend_time();
    long result = await_ready(descriptor, event, flags);
    if (result == 0) result = attempt(*object_of(descriptor), done);
    if (result > 0) done += result;
    if (result <= 0 || done >= least) return done > 0 ? static_cast<long>(done) : result;
  }
}

}  // namespace

size_t total_size(Pieces pieces) {
  size_t total = 0;
  for (const iovec& piece : pieces) total += piece.iov_len;
  return total;
}

void gather(Pieces pieces, size_t skipped, uint8_t* to, size_t size) {
  for_each_run(pieces, skipped, size,
               [=](const uint8_t* from, size_t done, size_t run) { std::memcpy(to + done, from, run); });
}

void scatter(Pieces pieces, size_t skipped, const uint8_t* from, size_t size) {
  for_each_run(pieces, skipped, size, [=](uint8_t* to, size_t done, size_t run) { std::memcpy(to, from + done, run); });
}

uint16_t readiness_of(Object& object) {
  object.watchers.add(machine->slot_of(*channel));
  const auto readable_if = [](bool is) { return static_cast<uint16_t>(is ? POLLIN : 0); };
  switch (object.kind) {
    case Kind::tcp: return object.ready | readable_if(object.inbox_size > 0 || object.input_ended);
    case Kind::netlink:
    case Kind::udp: return POLLOUT | readable_if(object.inbox_size > 0);
    case Kind::pipe:
    case Kind::unix_socket: return readiness_of_stream(object);
    case Kind::terminal: return POLLOUT;
    case Kind::counter:
    case Kind::semaphore: return POLLOUT | readable_if(object.count > 0);
    case Kind::timer: return readable_if(object.count > 0);
    case Kind::signals: return readable_if(((channel->signals | self->pending_signals) & object.count) != 0);
    case Kind::epoll: return readable_if(has_events(id_of(object)));
    default: return POLLIN | POLLOUT;
  }
}

long await_ready(int descriptor, uint16_t event, int flags) {
  const ObjectId id = entry_of(descriptor).object;
  const auto is_closed = [=] { return entry_of(descriptor).object != id || id == 0; };
  Object& object = machine->object(id);
  const auto is_ready = [&] { return is_closed() || (readiness_of(object) & (event | POLLERR | POLLHUP)) != 0; };
  const int64_t timeout = event == POLLIN ? object.receive_timeout : object.send_timeout;
  const Deadline deadline = timeout == 0 ? Deadline{} : Deadline{machine->now + timeout};
  if (!is_ready()) {
    if ((object.flags & O_NONBLOCK) != 0 || (flags & MSG_DONTWAIT) != 0) return -EAGAIN;
    const long ending = wait_until(is_ready, deadline);
    if (ending == -ETIMEDOUT) return -EAGAIN;
    if (ending != 0) return timeout == 0 ? ending : -EINTR;
  }
  return is_closed() ? -EBADF : 0;
}

long receive(int descriptor, Pieces pieces, int flags) {
  const size_t room = total_size(pieces);
  if (room == 0) return 0;
  const size_t least = (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL ? room : 1;
  return move_bytes(descriptor, POLLIN, flags, least,
                    [&](Object& object, size_t done) { return read_some(object, pieces, done, room - done, flags); });
}

long transmit(int descriptor, Pieces pieces, int flags) {
  const size_t total = total_size(pieces);
  if (total == 0) return 0;
  const long result = move_bytes(descriptor, POLLOUT, flags, total, [&](Object& object, size_t done) {
    return write_some(object, pieces, done, total - done);
  });
  if (result == -EPIPE && (flags & MSG_NOSIGNAL) == 0) on_tkill(self->id, SIGPIPE);
  return result;
}

long on_readv(int descriptor, const iovec* pieces, size_t count) {
  const Object* object = object_of(descriptor);
  if (!object || object->kind == Kind::file) return read_file(descriptor, {pieces, count}, -1);
  return (object->flags & O_ACCMODE) == O_WRONLY ? -EBADF : receive(descriptor, {pieces, count}, 0);
}

long on_read(int descriptor, void* bytes, size_t size) {
  const iovec piece{bytes, size};
  return on_readv(descriptor, &piece, 1);
}

long on_writev(int descriptor, const iovec* pieces, size_t count) {
  const Object* object = object_of(descriptor);
  if (!object || object->kind == Kind::file) return write_file(descriptor, {pieces, count}, -1);
  return (object->flags & O_ACCMODE) == O_RDONLY ? -EBADF : transmit(descriptor, {pieces, count}, 0);
}

long on_write(int descriptor, void* bytes, size_t size) {
  const iovec piece{bytes, size};
  return on_writev(descriptor, &piece, 1);
}

long on_getrandom(uint8_t* bytes, size_t size) {
  for (size_t index = 0; index < size; ++index) bytes[index] = static_cast<uint8_t>(machine->entropy().next());
  return static_cast<long>(size);
}

}  // namespace klamm::preload
