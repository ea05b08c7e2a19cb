#include "broker/replication/replica.h"

#include <algorithm>

namespace klamm::broker {

using protocol::Offset;

sim::PulseInstant Replica::last_caught_up() const {
  return idle_ ? std::max(last_caught_up_, source_->last_fetch) : last_caught_up_;
}

void Replica::record_fetch(const FetchSource& source, Offset log_start, Offset fetch_offset, Offset leader_end) {
  end_idling();
  if (fetch_offset >= leader_end) {
    last_caught_up_ = std::max(last_caught_up_, source.last_fetch);
  } else if (fetch_offset >= leader_end_at_last_fetch_) {
    // Under steady writes a follower is never at the very end; it is enough to reach where the end was last time.
    last_caught_up_ = std::max(last_caught_up_, last_fetch_);
  }
  source_ = &source;
  log_start_offset_ = log_start;
  log_end_offset_ = fetch_offset;
  leader_end_at_last_fetch_ = std::max(leader_end_at_last_fetch_, leader_end);
  last_fetch_ = source.last_fetch;
  broker_epoch_ = source.broker_epoch;
}

void Replica::start_epoch(sim::PulseInstant now, Offset leader_end, bool forgets_progress) {
  forget_source();
  last_caught_up_ = in_isr ? now : never;
  if (forgets_progress) {
    log_start_offset_ = log_end_offset_ = leader_end_at_last_fetch_ = protocol::no_offset;
    last_fetch_ = never;
    broker_epoch_.reset();
  } else {
    leader_end_at_last_fetch_ = leader_end;
    last_fetch_ = last_caught_up_;
  }
}

void Replica::end_idling() {
  if (!idle_) return;
  last_caught_up_ = last_caught_up();
  last_fetch_ = source_->last_fetch;
  idle_ = false;
}

void Replica::forget_source() {
  end_idling();
  source_ = nullptr;
}

}  // namespace klamm::broker
