// What stands behind a simulated descriptor. Descriptors of several processes may share one.
#pragma once

#include <cstdint>

#include "sim/guest/shared/calls.h"

namespace klamm::sim::guest {

inline constexpr int most_processes = 256;
inline constexpr uint32_t inbox_bytes = 64 << 10;

class ProcessSet {
 public:
  bool has(int slot) const { return (words_[slot / 64] >> slot % 64 & 1) != 0; }
  void add(int slot) { words_[slot / 64] |= uint64_t{1} << slot % 64; }
  void remove(int slot) { words_[slot / 64] &= ~(uint64_t{1} << slot % 64); }
  void move_to(ProcessSet& other) {
    for (int word = 0; word < most_processes / 64; ++word) other.words_[word] |= words_[word];
    *this = {};
  }

 private:
  uint64_t words_[most_processes / 64]{};
};

enum class Kind : uint8_t {
  unused,
  // Klamm has a part of these, and must hear of their end.
  tcp,
  udp,
  file,
  // These live in the shared memory alone.
  pipe,
  unix_socket,
  netlink,
  terminal,
  counter,
  semaphore,
  timer,
  signals,
  epoll,
  entropy,
};

struct SocketAddress {
  uint32_t address = 0;
  uint16_t port = 0;
};

// Linux's defaults, in seconds.
struct KeepAlive {
  int32_t is_on = 0;
  int32_t idle = 7200;
  int32_t interval = 75;
  int32_t probes = 9;
};

// Of a timer, in microseconds.
struct Timing {
  int64_t due = 0;  // 0 if it is not armed
  int64_t interval = 0;
  bool by_calendar = false;  // its clock
  bool is_date = false;      // `due` is by that calendar
};

struct Object {
  bool is_klamms() const { return kind == Kind::tcp || kind == Kind::udp || kind == Kind::file; }
  bool is_socket() const {
    return kind == Kind::tcp || kind == Kind::udp || kind == Kind::unix_socket || kind == Kind::netlink;
  }

  Kind kind = Kind::unused;
  int32_t flags = 0;  // as F_GETFL gives them
  int32_t references = 0;
  uint32_t edges = 0;   // counts what an edge-triggered epoll must report
  ProcessSet watchers;  // to be roused at its next change

  // What it can read lies in its inbox. A pipe or Unix socket writes to the inbox of its peer.
  uint32_t inbox_begin = 0;
  uint32_t inbox_size = 0;
  ObjectId peer = 0;
  bool input_ended = false;
  bool output_ended = false;

  uint16_t ready = 0;  // of a TCP socket, what does not follow from its inbox: POLLOUT, POLLERR, ...
  int32_t error = 0;
  bool is_connected = false;
  bool listens = false;
  SocketAddress local;
  SocketAddress remote;
  ObjectId listener = 0;        // of a Unix socket that waits to be accepted
  int64_t receive_timeout = 0;  // in microseconds; 0 is none
  int64_t send_timeout = 0;
  KeepAlive keep_alive;
  int32_t no_delay = 0;
  int32_t reuses_address = 0;
  uint64_t bytes_taken = 0;  // from its inbox, ever
  uint8_t name_size = 0;
  char name[108]{};

  // A counter's value, a timer's expirations, a signalfd's mask, a terminal's Stream, a Unix listener's backlog, or
  // the place of a Unix socket in that.
  uint64_t count = 0;
  Timing timing;
};

}  // namespace klamm::sim::guest
