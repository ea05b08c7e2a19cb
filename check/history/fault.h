// Something that befell a host.
#pragma once

#include "check/history/ids.h"

namespace klamm::check {

enum class FaultKind : uint8_t {
  isolated,
  rejected,
  blocked,
  slowed,
  stopped,
  killed,
  powered_off,
  exited,
  finished,
  paused,
  wiped,
  corrupted,
  disk_full,
  disk_failed,
  disk_slow,
  clock_skewed,
  readdressed,
  drops_idle,
  // From the first bytes that vanish on a connection, until the host gives it up.
  old_address,
  forgotten_connection,
};

constexpr bool is_network(FaultKind kind) { return kind <= FaultKind::slowed; }
constexpr bool is_process(FaultKind kind) { return kind >= FaultKind::stopped && kind <= FaultKind::paused; }
constexpr bool is_disk(FaultKind kind) { return kind >= FaultKind::wiped && kind <= FaultKind::disk_slow; }
constexpr bool is_dead_end(FaultKind kind) {
  return kind == FaultKind::old_address || kind == FaultKind::forgotten_connection;
}
// The host is well, and a new connection to its name reaches it.
constexpr bool spares_new_connections(FaultKind kind) {
  return kind == FaultKind::readdressed || kind == FaultKind::drops_idle || is_dead_end(kind);
}
// The host serves nobody meanwhile.
constexpr bool takes_down(FaultKind kind) { return kind <= FaultKind::paused && kind != FaultKind::slowed; }

// Any end of a process is one, as it explains what that process left undone.
struct Fault {
  sim::HostId host;
  FaultKind kind;
  sim::Instant from;
  uint64_t from_order;  // the number of events before it
  sim::Instant until = never;
  uint64_t until_order = 0;
  sim::HostId peer = sim::no_host;  // blocked: who no longer hears the host; a dead end: whom it was to reach
  sim::Name detail{};               // exited: the reason; a disk fault: the disk
  int64_t amount = 0;               // milliseconds: of a skew, or that a connection may idle
};

}  // namespace klamm::check
