// What the wire has shown of a share group (KIP-932): each time that a leader handed a record out, and what was
// acknowledged for it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "check/history/ids.h"
#include "check/history/tally.h"
#include "protocol/errors.h"
#include "protocol/messages/share_parts.h"

namespace klamm::check {

using protocol::AcknowledgeType;

// One member's hold on one copy. Its lock began between `asked_at` and `at`, and a renewal moves both ends of that.
struct Handout {
  CopyId copy;
  HandoutId earlier;  // of the same copy
  int32_t member;
  int32_t session;
  sim::HostId holder;
  ConsumerId consumer;  // none for a client that is not followed
  sim::HostId broker;
  Epoch leader_epoch;  // that this broker led in
  int32_t count;       // the delivery count
  sim::Instant asked_at;
  sim::Instant at;
  sim::Duration lock;
  sim::Instant locked_until = asked_at + lock;  // at least
  sim::Instant unlocked_by = at + lock;         // at most
  HandoutId later = none;
  std::optional<AcknowledgeType> acknowledged{};  // never a renewal
  sim::Instant acknowledged_at = never;
  sim::Instant confirmed_at = never;
  protocol::ErrorCode refused_with = protocol::ErrorCode::none;

  bool was_accepted() const { return acknowledged == AcknowledgeType::accept; }
  // Its holder has asked that it never be delivered again.
  bool was_finished_with() const { return acknowledged && acknowledged != AcknowledgeType::release; }
  // A leader also answers with success for what its group has got past by other means.
  bool was_confirmed_in_time() const { return confirmed_at < locked_until; }
};

// A share-partition.
struct QueuePartition {
  sim::Name state_topic{};
  int64_t state_key = -1;  // its hash, by which the share coordinator is chosen
  Offset open_from = 0;    // no copy below can come again
  sim::Instant first_asked_at = never;
  sim::Instant last_asked_at = never;
  sim::Instant last_delivered_at = never;
  Offset first_kept = INT64_MAX;  // the lowest offset whose acknowledgement was confirmed, and so is in the state topic
  // Throughout this time its leader had nothing to hand out, though it was well and was asked.
  sim::Instant empty_from = never;
  sim::Instant empty_to{};
  Epoch empty_epoch = -1;
  protocol::ErrorCode last_error = protocol::ErrorCode::none;
  sim::Instant last_error_at = sim::Instant::min();
  // Of the leaders' writes to the state topic: the highest start offset, and the time and start of each that trailed
  // it.
  Offset written_start = -1;
  std::vector<std::pair<sim::Instant, Offset>> late_writes{};
};

struct QueueFacts {
  // The group's own settings, as requests have changed them.
  bool starts_at_earliest = false;
  bool reads_committed = false;
  std::optional<int64_t> own_limit;
  int64_t highest_own_limit = 0;

  int64_t limit = 5;  // of deliveries
  sim::Duration lock = 30s;
  sim::Instant reset_at = never;  // when an administrator first moved or deleted its offsets
  sim::Instant last_reset_at = never;
  int64_t lost_fetches = 0;  // no response was seen, so each may have acquired records unseen

  std::set<ConsumerId> assigned;           // have been given partitions
  std::map<int32_t, sim::Instant> closed;  // the sessions that their members have closed
  Table<QueuePartition> partitions{QueuePartition{}};
  std::vector<Handout> handouts;
  Table<HandoutId> latest{none};  // by copy

  // Of real clients, which are judged by their acknowledgements unless they say what they finish.
  bool is_real = false;
  int64_t copy_count = 0;
  std::set<std::pair<ConsumerId, PartitionId>> served;
  std::set<CopyId> openers;  // new to the group, and the first that their consumer got of the partition
  Tally as_accepted;
  Tally as_reported;  // its share of the history's own
};

}  // namespace klamm::check
