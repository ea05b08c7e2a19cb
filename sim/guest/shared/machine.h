// The memory that Klamm shares with the processes of one host: the state of their kernel. Only one of them, or Klamm,
// runs at a time, so nothing here needs a lock. Fresh memory is all zeros, which must be a valid state.
#pragma once

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstring>
#include <span>

#include "sim/guest/shared/object.h"
#include "sim/random.h"

namespace klamm::sim::guest {

inline constexpr int most_descriptors = 4096;
inline constexpr int most_objects = 8192;
inline constexpr size_t transfer_bytes = 4 << 20;
inline constexpr size_t posted_bytes = 128 << 10;
// Paths are put together on the stack of a signal's handler, which may be small.
inline constexpr size_t longest_path = 1024;
inline constexpr size_t stack_bytes = 8 << 20;
// What programs are told that the machine has.
inline constexpr uint64_t memory_bytes = uint64_t{4} << 30;

// The real descriptors that each process keeps. Programs know theirs by other numbers.
inline constexpr int library_descriptor = 3;
inline constexpr int machine_descriptor = 4;
inline constexpr int pages_descriptor = 5;
// The library's way into a process that has nothing else to run yet, or whose program has no loader.
inline constexpr const char* stub_program = "/bin/true";

inline constexpr uint32_t loopback_address = 0x7f000001;
inline constexpr uint32_t name_server_address = 0x7f000035;

constexpr uint64_t signal_bit(int signal) { return uint64_t{1} << (signal - 1); }

constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 33)) * 0xff51afd7ed558ccd;
  bits = (bits ^ (bits >> 33)) * 0xc4ceb9fe1a85ec53;
  return bits ^ (bits >> 33);
}

struct Descriptor {
  bool is_open() const { return object != 0 || real != 0; }

  ObjectId object;
  bool closes_on_exec;
  bool is_loader_cache;
  int32_t real;     // the kernel's number for a real file
  uint32_t listed;  // how many names of a real folder have been read
};

// One process. It outlasts an exec.
struct Channel {
  enum class State : uint8_t { unused, live, zombie };
  enum class Stage : uint8_t { launching, loading, running };

  State state;
  Stage stage;
  Order order;
  std::atomic<uint32_t> bell;
  int32_t kernel_id;
  int32_t id;
  int32_t parent_id;
  int32_t group_id;
  int32_t session_id;
  int32_t status;     // of a zombie
  int64_t wakes_at;   // unless it is roused before
  uint64_t signals;   // sent to the process and not yet taken
  uint32_t children;  // counts their ends

  // A fork inherits from here on.
  struct Heritage {
    uint32_t user_id;
    uint32_t file_mask;
    uint64_t blocked_signals;  // these two are for the time of an exec
    uint64_t ignored_signals;
    bool reaps_no_child;
    int32_t executable_file;  // a real descriptor, during an exec
    bool is_static;
    char executable[longest_path];
    char folder[longest_path];
    int32_t descriptors_used;
  } heritage;
  Descriptor descriptors[most_descriptors];
};

// An object on its way over a Unix socket. It arrives with one of the receiver's bytes.
struct Enclosure {
  ObjectId receiver;
  ObjectId object;
  uint64_t byte;
};

// System V's shared memory.
struct SharedSegment {
  int32_t key;
  int64_t offset;  // in the shared pages
  size_t size;     // 0 if it is unused
};

// The paths lead to the copy's memory.
struct CopyOrder {
  int32_t process_group;
  char machine[64];
  char pages[64];
};

// What follows the last small read at an offset, until the next call of another kind. Kafka finds a batch by reading
// the header of each before it.
struct ReadAhead {
  ObjectId file;  // 0 if there is none
  int64_t offset;
  int64_t size;
  int64_t last_read;
  uint8_t bytes[8192];
};

struct Machine {
  Object& object(ObjectId id) { return objects[id]; }
  uint8_t* inbox(ObjectId id) { return inboxes[id] + objects[id].inbox_begin; }
  std::span<Channel> processes() { return {channels, static_cast<size_t>(channels_used)}; }
  int slot_of(const Channel& process) const { return static_cast<int>(&process - channels); }

  // With one reference. Gives 0 if there are too many.
  ObjectId create(Kind kind, int flags) {
    ObjectId id = 1;
    while (id < most_objects && objects[id].kind != Kind::unused) ++id;
    if (id == most_objects) return 0;
    objects[id] = {.kind = kind, .flags = flags & ~(O_CLOEXEC | O_CREAT | O_EXCL | O_TRUNC), .references = 1};
    objects_used = std::max<int32_t>(objects_used, id + 1);
    return id;
  }

  // Whoever waits for it should look again.
  void touch(ObjectId id) {
    ++objects[id].edges;
    ++changes;
    objects[id].watchers.move_to(roused);
  }

  // Gives how many of the bytes fitted.
  size_t deliver(ObjectId id, const void* bytes, size_t size) {
    Object& to = objects[id];
    size = std::min<size_t>(size, inbox_bytes - to.inbox_size);
    if (size == 0) return 0;
    if (to.inbox_size == 0 || to.inbox_begin + to.inbox_size + size > inbox_bytes) {
      std::memmove(inboxes[id], inbox(id), to.inbox_size);
      to.inbox_begin = 0;
    }
    std::memcpy(inbox(id) + to.inbox_size, bytes, size);
    to.inbox_size += size;
    touch(id);
    return size;
  }

  // With its length before it. One that does not fit is lost.
  void deliver_datagram(ObjectId id, const void* bytes, uint16_t size) {
    if (objects[id].inbox_size + sizeof size + size > inbox_bytes) return;
    deliver(id, &size, sizeof size);
    deliver(id, bytes, size);
  }

  // Drops a reference. Calls `close` with each object that has ended and that Klamm must now close.
  template <class Close>
  void release(ObjectId id, const Close& close) {
    Object& gone = objects[id];
    ++changes;
    if (--gone.references > 0) return;
    if (gone.is_klamms()) return close(id);
    const bool may_hold_others = gone.kind == Kind::unix_socket;
    gone.kind = Kind::unused;
    if (gone.peer != 0) {
      Object& peer = objects[gone.peer];
      peer.peer = 0;
      peer.input_ended = peer.output_ended = true;
      touch(gone.peer);
    }
    if (!may_hold_others) return;
    for (ObjectId each = 1; gone.listens && each < objects_used; ++each) {
      if (objects[each].kind == Kind::unix_socket && objects[each].listener == id) release(each, close);
    }
    while (const ObjectId enclosed = take_enclosed(id, UINT64_MAX)) release(enclosed, close);
  }

  // The first that comes with one of the receiver's first `bytes`, or 0.
  ObjectId take_enclosed(ObjectId receiver, uint64_t bytes) {
    Enclosure* const end = enclosures + enclosure_count;
    Enclosure* const found = std::find_if(
        enclosures, end, [=](const Enclosure& each) { return each.receiver == receiver && each.byte < bytes; });
    if (found == end) return 0;
    std::rotate(found, found + 1, end);
    return enclosures[--enclosure_count].object;
  }

  void rouse(const Channel& process) {
    roused.add(slot_of(process));
    ++changes;
  }

  void signal(Channel& process, int number) {
    process.signals |= signal_bit(number);
    rouse(process);
  }

  Channel* find_process(int32_t id) {
    for (Channel& each : processes()) {
      if (each.state != Channel::State::unused && each.id == id) return &each;
    }
    return nullptr;
  }

  // In microseconds. Programs run up to a millisecond ahead of their host, which catches up at each call.
  int64_t now;
  int64_t host_time;
  int64_t calendar_offset;
  int64_t uptime;  // at time 0
  int64_t sync_latency;
  int64_t disk_latency;  // that a fault adds
  int64_t timer_slack;   // see Launch

  uint64_t schedule_key;
  alignas(Random) uint8_t entropy_state[sizeof(Random)];
  Random& entropy() { return *reinterpret_cast<Random*>(entropy_state); }

  int32_t launcher_id;  // the kernel's id for the Klamm that starts the first process
  int32_t last_id;      // of a process or thread
  uint32_t address;
  char host_name[256];
  char scenario_folder[longest_path];  // the real one
  char library[longest_path];
  bool has_links;  // among the simulated files

  uint64_t changes;  // while it stands, nothing that a thread could wait for has happened
  ProcessSet roused;
  static constexpr int futex_buckets = 251;
  uint32_t futex_wakes[futex_buckets];
  ProcessSet futex_waiters[futex_buckets];
  SharedSegment segments[32];
  Enclosure enclosures[256];  // in the order of their sending
  int32_t enclosure_count;

  std::atomic<uint32_t> bell;  // Klamm's
  Request request;
  int64_t result;
  CopyOrder copy_order;
  size_t posted_size;
  int32_t channels_used;
  int32_t objects_used;

  ReadAhead read_ahead;

  // Most of the rest is never touched.
  alignas(8) uint8_t posted[posted_bytes];
  alignas(8) uint8_t data[transfer_bytes];
  Object objects[most_objects];
  Channel channels[most_processes];
  alignas(4096) uint8_t inboxes[most_objects][inbox_bytes];
};

}  // namespace klamm::sim::guest
