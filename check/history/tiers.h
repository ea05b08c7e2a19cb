// What is known of a partition's segments in the object store, and of the brokers' dealings with it.
#pragma once

#include <vector>

#include "check/history/log_epochs.h"
#include "protocol/events/remote.h"

namespace klamm::check {

struct StoredSegment {
  sim::Instant at;
  sim::Name path;
  Offset from;
  LogEpochs log;  // as read from its batches; unknown below them
  int64_t size;
  sim::Instant deleted_at = never;

  // Where it stops holding what that log has or had. No more than `from` if it holds none of it.
  Offset agreed_end(const LogEpochs& other) const { return log.common_prefix(other); }
};

// A replica's files came to begin at `to`, above its log start.
struct LocalRemoval {
  sim::Instant at;
  sim::HostId host;
  Offset to;
  bool is_restart;  // it took up the leader's local log; else its own retention did it
};

struct StoreWait {
  sim::Instant at;  // when it ended
  sim::HostId host;
  events::StoreUse use;
  events::StoreOutcome outcome;
  sim::Duration length;
};

struct TierFacts {
  bool is_used = false;  // or has been
  std::vector<StoredSegment> segments;
  std::vector<LocalRemoval> local_removals;
  std::vector<StoreWait> waits;
};

}  // namespace klamm::check
