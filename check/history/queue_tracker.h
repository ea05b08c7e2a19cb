// Makes facts of what share consumers and their brokers tell each other. wire/share_watch.h reads that off the network.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "check/history/facts.h"

namespace klamm::check {

// A request of a share session.
struct ShareCall {
  sim::Name group;
  sim::HostId client;
  sim::HostId broker;
  int32_t member;   // the caller's numbers, the same for the same id
  int32_t session;  // and for the same session
  sim::Instant at;
};

class QueueTracker {
 public:
  explicit QueueTracker(Facts& facts) : facts_(facts) {}

  // Of any group. An empty value is the default.
  void configured(sim::Name group, std::string_view setting, std::string_view value);
  void reset(sim::Name group);
  // A heartbeat has been answered.
  void admitted(sim::Name group, sim::HostId client, sim::HostId coordinator, int64_t epoch, bool has_partitions);

  void asked(const ShareCall& call, PartitionId partition, const protocol::Uuid& topic_id, int32_t index);
  void delivered(const ShareCall& call, CopyId copy, int32_t count, sim::Duration lock);
  void found_empty(const ShareCall& call, PartitionId partition, sim::Duration lock);
  void failed(const ShareCall& call, PartitionId partition, protocol::ErrorCode error);
  // No response has been seen, though one was due by then.
  void lost_fetch(const ShareCall& call, std::span<const PartitionId> partitions, sim::Instant due);

  // A member has sent this. Adds the hold that it is about to `handouts`, for `answered`.
  void acknowledged(const ShareCall& call, PartitionId partition, Offset offset, AcknowledgeType type,
                    std::vector<HandoutId>& handouts);
  void answered(const ShareCall& call, std::span<const HandoutId> handouts, protocol::ErrorCode error);
  void closed(const ShareCall& call);
  // A leader sends a write of its state, or one that it sent earlier is still unanswered.
  void writes_state(sim::Name group, PartitionId partition, Offset start);

 private:
  GroupFacts& share_group(sim::Name name, sim::HostId broker);
  Scopes scopes_of(const Handout& handout) const;
  void check_delivery(GroupFacts& group, const Handout& handout);
  void check_sole_holder(GroupFacts& group, const ShareCall& call, const Handout& handout);
  void breach(Metric invariant, const GroupFacts& group, const Handout& handout, HandoutId other, int64_t required);

  Facts& facts_;
};

}  // namespace klamm::check
