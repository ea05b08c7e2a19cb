// The memory that Klamm shares with a real program. Only one side runs at a time: each fills in its part, rings the
// other with one byte on a socket, and sleeps until it is rung back.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/random.h"

namespace klamm::sim::guest {

// The standard streams and the descriptors from `first_simulated` are Klamm's. Those between are real files.
inline constexpr int first_file = 3;
inline constexpr int first_simulated = 512;
inline constexpr int descriptor_limit = 1021;
// Three real ones lie above, still within what `ulimit -n` usually allows.
inline constexpr int library_descriptor = 1021;
inline constexpr int memory_descriptor = 1022;
inline constexpr int bell_descriptor = 1023;

inline constexpr size_t transfer_bytes = 4 << 20;

// What the program asks of Klamm, with its arguments. None blocks but `wait`. A negative result is an errno.
enum class Call : uint8_t {
  hello,         // the library has been loaded, at the start or after an exec
  exec,          // data: the path that is about to be run
  misbehave,     // Misdeed; data: what it did. Never answered
  wait,          // until: returns then, or once a descriptor or `signals` has changed
  use_disk,      // bytes: a real file is about to be written or synced
  resolve,       // data: a name. Gives its IPv4 address
  open,          // Kind, blocking, a counter's first value. Of a pipe or pair, gives both ends: see `second_of`
  duplicate,     // descriptor, the new one or -1 for any
  close,         // descriptor
  set_blocking,  // descriptor, blocking
  read,          // descriptor, size, peek
  write,         // descriptor; data
  unread,        // descriptor: gives how many bytes wait
  connect,       // descriptor, address, port
  bind,          // descriptor, port
  listen,        // descriptor
  accept,        // descriptor, blocking
  shut_down,     // descriptor, how
  endpoint,      // descriptor, of the peer: gives address << 16 | port
  error,         // descriptor: gives SO_ERROR
};

enum class Misdeed : uint8_t { crash, spin, block, fork, uncontrolled, flood };

enum class Kind : uint8_t { closed, socket, pair, pipe, counter, semaphore, entropy, terminal };

constexpr int64_t both(int first, int second) { return int64_t{second} << 32 | first; }
constexpr int first_of(int64_t ends) { return static_cast<int>(ends & INT32_MAX); }
constexpr int second_of(int64_t ends) { return static_cast<int>(ends >> 32); }

// Kept up to date by Klamm, so that polling needs no call.
struct DescriptorState {
  Kind kind = Kind::closed;
  bool blocking = true;
  uint16_t ready = 0;  // POLLIN, POLLOUT, ...
  uint32_t edges = 0;  // counts what an edge-triggered epoll must report

  bool operator==(const DescriptorState&) const = default;
};

struct Channel {
  Random schedule;
  Random entropy;

  // In microseconds. The program runs up to a millisecond ahead of its host, which catches up at each call.
  int64_t now = 0;
  int64_t calendar_offset = 0;
  uint64_t signals = 0;  // sent to the process and not yet taken; bit 0 is signal 1
  int32_t process_id = 0;
  int32_t running_thread = 0;  // the kernel's id for it, for the watchdog
  bool is_filtered = false;
  char host_name[256]{};
  DescriptorState descriptors[descriptor_limit]{};

  Call call = Call::hello;
  int64_t arguments[3]{};
  int64_t result = 0;
  size_t size = 0;  // of the call's data

  // `transfer_bytes` of data follow.
  uint8_t* data() { return reinterpret_cast<uint8_t*>(this + 1); }
};

inline constexpr size_t channel_bytes = sizeof(Channel) + transfer_bytes;

}  // namespace klamm::sim::guest
