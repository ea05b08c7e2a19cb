// What a program asks of Klamm. A negative result is an errno.
#pragma once

#include <cstddef>
#include <cstdint>

namespace klamm::sim::guest {

// An index into Machine::objects; 0 is none.
using ObjectId = uint16_t;

// Each with its arguments. None blocks but `wait`.
enum class Call : uint8_t {
  wait,       // until: returns then, or once the process has been roused
  exit,       // a status as waitpid gives it. Never answered
  misbehave,  // Misdeed; data: what it did. Never answered
  copied,     // the answer to Order::copy: the kernel's id for the copy
  nothing,    // has Klamm take what was posted. Also the answer to any other order: the library's address
  close,      // object
  print,      // Stream; data

  // The first argument of these is a socket.
  send,      // data
  consumed,  // how many bytes were taken from its inbox
  connect,   // address, port
  bind,      // address, port
  listen,
  accept,  // gives the new object
  shut_down,
  keep_alive,  // its options have changed

  // That of these is an open file, or 0 if the data is a path that has no links.
  follow,     // whether the last name too. Gives 0, or the size of data: the path with its first link replaced
  open,       // flags, mode. Gives the object
  stat,       // data: struct stat
  make,       // mode; data: the path, and a link's target
  remove,     // whether it is a folder
  rename,     // flags; data: both paths
  link,       // data: both paths
  read_link,  // gives the size of data
  path_of,    // likewise
  set_mode,   // mode
  set_time,   // in microseconds since 1970
  resize,     // size, whether it may only grow
  read,       // size, offset or -1
  write,      // offset or -1; data
  seek,       // offset, whence
  list,       // size; data: as getdents64 gives it
  sync,
  sync_all,
  sync_mapped,  // an offset in the shared pages
  lock,         // data: LockRequest. Gives -EAGAIN if another has it, or -EBUSY if it only asks and others read
  map,          // gives the file's offset in the shared pages
  share,        // size. Gives an offset of fresh shared pages
};

// What Klamm may want of a process that waits, before its call is answered.
enum class Order : uint8_t { none, copy, show_threads, hide_threads };

enum class Misdeed : uint8_t { crash, spin, block, uncontrolled, flood };

enum class Stream : int64_t { out, error };

struct LockRequest {
  int64_t begin;
  int64_t end;
  int16_t type;     // F_RDLCK, F_WRLCK or F_UNLCK
  bool of_process;  // else it belongs to the open file
  bool only_asks;
};

struct Request {
  Call call;
  int64_t arguments[3];
  size_t size;  // of its data
};

// A call that needs no answer, and so no round trip. Its data follows it, padded.
struct Posted {
  Request request;
  int64_t time;

  static constexpr size_t room_for(size_t data) { return sizeof(Posted) + (data + 7) / 8 * 8; }
};

}  // namespace klamm::sim::guest
