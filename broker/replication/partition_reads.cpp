// Fetching from followers (KIP-392): whom a leader sends a consumer to, and when a follower has more for it.
#include <tuple>

#include "broker/metadata/cluster_link.h"
#include "broker/replication/partition.h"

namespace klamm::broker {

// As RackAwareReplicaSelector: the leader if it is in the rack, else the follower there that is furthest on.
NodeId Partition::preferred_read_replica(std::string_view rack, Offset fetch_offset) const {
  const auto is_in_rack = [&](NodeId id) {
    const BrokerRegistration* alive = broker_.cluster->image().alive_broker(id);
    return alive != nullptr && alive->rack == rack;
  };
  if (!may_send_consumers_away() || is_in_rack(broker_.id())) return protocol::no_node;

  const auto progress_of = [](const Replica& each) {
    return std::tuple{each.log_end_offset(), each.last_caught_up(), each.id()};
  };
  const Replica* best = nullptr;
  for (const Replica& follower : followers_) {
    if (!follower.in_isr && broker_.has(protocol::Rule::read_replica_is_in_sync)) continue;
    if (fetch_offset < follower.log_start_offset() || fetch_offset > follower.log_end_offset()) continue;
    if (is_in_rack(follower.id()) && (best == nullptr || progress_of(follower) > progress_of(*best))) best = &follower;
  }
  return best != nullptr ? best->id() : protocol::no_node;
}

void Partition::on_follower_high_watermark() {
  const bool ends_waits = broker_.has(protocol::Rule::follower_ends_waits);
  tell_watchers(ends_waits ? PartitionChange::high_watermark : PartitionChange::details);
}

}  // namespace klamm::broker
