// What a leader knows about one follower, all of it learned from that follower's fetches.
//
// A fetch session does not visit a partition whose follower is at the log end. The replica is then *idle*: it reads
// the session's clock, and counts each of the session's fetches as one of its own.
#pragma once

#include <optional>

#include "protocol/types.h"
#include "sim/time.h"

namespace klamm::broker {

// A fetch session, as a leader sees it.
struct FetchSource {
  protocol::NodeId replica_id = protocol::no_node;  // negative for a consumer
  int64_t broker_epoch = -1;                        // KIP-903
  sim::PulseInstant last_fetch;
  bool may_read_followers = false;  // KIP-392

  bool is_follower() const { return replica_id >= 0; }
};

class Replica {
 public:
  explicit Replica(protocol::NodeId id) : id_(id) {}

  protocol::NodeId id() const { return id_; }
  // Both are no_offset until its first fetch.
  protocol::Offset log_start_offset() const { return log_start_offset_; }
  protocol::Offset log_end_offset() const { return log_end_offset_; }
  std::optional<int64_t> broker_epoch() const { return broker_epoch_; }
  // The session of its latest fetch, while that exists.
  const FetchSource* source() const { return source_; }

  // When it last had all that the leader had.
  sim::PulseInstant last_caught_up() const;

  void record_fetch(const FetchSource& source, protocol::Offset log_start, protocol::Offset fetch_offset,
                    protocol::Offset leader_end);
  // A member of the ISR starts each leader epoch with a whole lag time before it.
  void start_epoch(sim::PulseInstant now, protocol::Offset leader_end, bool forgets_progress);

  void begin_idling() { idle_ = true; }
  void end_idling();
  void forget_source();

  bool in_isr = false;

 private:
  static constexpr sim::PulseInstant never{-sim::forever};

  protocol::NodeId id_;
  bool idle_ = false;
  const FetchSource* source_ = nullptr;
  protocol::Offset log_start_offset_ = protocol::no_offset;
  protocol::Offset log_end_offset_ = protocol::no_offset;
  protocol::Offset leader_end_at_last_fetch_ = 0;
  sim::PulseInstant last_fetch_ = never;
  sim::PulseInstant last_caught_up_ = never;
  std::optional<int64_t> broker_epoch_;
};

}  // namespace klamm::broker
