// The events that the simulator itself publishes. Each concerns the host that it is stamped with.
#pragma once

#include "sim/event.h"

namespace klamm::sim {

struct ProcessStarted {
  static constexpr EventType type{"process_started", "incarnation"};
  int64_t incarnation;  // 1 for the host's first process
};

struct StopRequested {
  static constexpr EventType type{"stop_requested", ""};
};

enum class Ending : int64_t {
  finished,     // its main function returned unasked
  stopped,      // its main function returned after a stop request
  exited,       // it called Host::exit
  killed,       // the page cache survives
  powered_off,  // also published for a host whose process had already ended
};

struct ProcessEnded {
  static constexpr EventType type{"process_ended", "how:finished|stopped|exited|killed|powered_off reason:name"};
  Ending how;
  Name reason;  // given to Host::exit
};

struct Paused {
  static constexpr EventType type{"paused", ""};
};

struct Resumed {
  static constexpr EventType type{"resumed", ""};
};

// Published just before the ProcessEnded of a power loss, if it destroyed anything.
struct UnsyncedDataLost {
  static constexpr EventType type{"unsynced_data_lost", "bytes"};
  int64_t bytes;
};

enum class NetworkFault : int64_t { isolate, reject, block, slow, heal };

struct NetworkChanged {
  static constexpr EventType type{"network_changed", "fault:isolate|reject|block|slow|heal peer:host"};
  NetworkFault fault;
  int64_t peer;  // for a block, and the end of one: the host that no longer hears this one; else no_host
};

// From now on the host's connections are forgotten once they have idled so long. 0 ends that.
struct IdleLimitSet {
  static constexpr EventType type{"idle_limit_set", "limit_ms"};
  int64_t limit_ms;
};

// The process that has just started has another address than the one before.
struct Readdressed {
  static constexpr EventType type{"readdressed", "", Change::layout};
};

// Why a connection leads nowhere, though nothing is wrong with either host.
enum class DeadEnd : int64_t { none, old_address, forgotten };

// Bytes have vanished on such a connection, which this host has opened.
struct DeadEndMet {
  static constexpr EventType type{"dead_end_met", "why:none|old_address|forgotten peer:host idle_limit_ms"};
  DeadEnd why;
  int64_t peer;
  int64_t idle_limit_ms;
};

// It has given that connection up.
struct DeadEndLeft {
  static constexpr EventType type{"dead_end_left", "why:none|old_address|forgotten peer:host"};
  DeadEnd why;
  int64_t peer;
};

enum class DiskFault : int64_t { wipe, corrupt, fill, fail, slow, repair };

struct DiskChanged {
  static constexpr EventType type{"disk_changed", "fault:wipe|corrupt|fill|fail|slow|repair disk:name"};
  DiskFault fault;
  Name disk;
};

// Published just before the DiskChanged of a corruption.
struct FileCorrupted {
  static constexpr EventType type{"file_corrupted", "path:name"};
  Name path;
};

struct ClockSkewed {
  static constexpr EventType type{"clock_skewed", "by_ms"};
  int64_t by_ms;
};

}  // namespace klamm::sim
