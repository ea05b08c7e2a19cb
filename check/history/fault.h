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
};

constexpr bool is_network(FaultKind kind) { return kind <= FaultKind::slowed; }
constexpr bool is_process(FaultKind kind) { return kind >= FaultKind::stopped && kind <= FaultKind::paused; }
constexpr bool is_disk(FaultKind kind) { return kind >= FaultKind::wiped && kind <= FaultKind::disk_slow; }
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
  sim::HostId peer = sim::no_host;  // blocked: who no longer hears the host
  sim::Name detail{};               // exited: the reason; a disk fault: the disk
  int64_t amount = 0;               // clock_skewed: milliseconds
};

}  // namespace klamm::check
