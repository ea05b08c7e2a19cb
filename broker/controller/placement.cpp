#include "broker/controller/placement.h"

#include <algorithm>

#include "broker/controller/rack_placement.h"

namespace klamm::broker {

using protocol::ErrorCode;

std::optional<Refusal> place_replicas(ClusterState& state, int32_t count, int32_t replication_factor,
                                      std::vector<Replicas>& assignments) {
  Replicas active;
  Replicas fenced;  // KRaft falls back on these; ZooKeeper does not know of them
  for (const auto& [id, broker] : state.image().brokers()) {
    if (broker.is_active()) active.push_back(id);
    if (broker.fenced && !state.has(protocol::Rule::zookeeper)) fenced.push_back(id);
  }
  const auto wanted = static_cast<size_t>(replication_factor);
  if (active.empty()) return Refusal{ErrorCode::invalid_replication_factor, "no broker is active"};
  if (wanted > active.size() + fenced.size()) {
    return Refusal{ErrorCode::invalid_replication_factor,
                   fmt::format("{} replicas need more than {} brokers", wanted, active.size() + fenced.size())};
  }

  if (state.image().broker(active.front())->rack) {
    const auto place = state.has(protocol::Rule::zookeeper) ? alternate_racks : stripe_over_racks;
    place({state.image(), active, fenced, state.host().random()}, static_cast<size_t>(count), wanted, assignments);
    return std::nullopt;
  }

  const size_t start = state.host().random().below(active.size());
  const size_t first_shift = state.host().random().below(active.size());
  for (size_t partition = 0; partition < static_cast<size_t>(count); ++partition) {
    const size_t leader = (start + partition) % active.size();
    const size_t shift = first_shift + partition / active.size();
    Replicas& replicas = assignments.emplace_back(Replicas{active[leader]});
    for (size_t follower = 0; replicas.size() < std::min(wanted, active.size()); ++follower) {
      replicas.push_back(active[(leader + 1 + (shift + follower) % (active.size() - 1)) % active.size()]);
    }
    for (size_t spare = partition; replicas.size() < wanted; ++spare) replicas.push_back(fenced[spare % fenced.size()]);
  }
  return std::nullopt;
}

std::optional<Refusal> check_assignment(const MetadataImage& image, const Replicas& replicas) {
  if (replicas.empty()) return Refusal{ErrorCode::invalid_replica_assignment, "a partition has no replicas"};
  for (const NodeId id : replicas) {
    if (!image.broker(id)) {
      return Refusal{ErrorCode::invalid_replica_assignment, fmt::format("broker {} is not registered", id)};
    }
    if (std::count(replicas.begin(), replicas.end(), id) > 1) {
      return Refusal{ErrorCode::invalid_replica_assignment, fmt::format("a partition names broker {} twice", id)};
    }
  }
  return std::nullopt;
}

}  // namespace klamm::broker
