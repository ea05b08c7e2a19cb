// Works out a partition's next state: finishes a reassignment, keeps the eligible replicas, elects, counts epochs.
#pragma once

#include <functional>
#include <optional>

#include "broker/metadata/records.h"

namespace klamm::broker {

enum class ElectionType : uint8_t {
  online,     // keep the leader if it can stay, else the first replica that is in sync or eligible
  preferred,  // the first replica, if it is in sync
  unclean,    // as `online`, but any live replica is better than none
};

struct ElectionPolicy {
  ElectionType type = ElectionType::online;
  size_t min_isr = 1;
  bool keeps_eligible_replicas = false;  // KIP-966
  bool shrink_bumps_leader_epoch = false;
  bool waits_for_added_replicas_only = false;
  // Back from an unclean shutdown, so it may lack what it once had.
  NodeId untrusted = no_leader;
  std::function<bool(NodeId)> can_lead;
};

struct PartitionChange {
  PartitionState state;
  LeaderSource leader_source = LeaderSource::none;
};

// `wanted` is `current` with the ISR, replicas or directories that the caller is after. None if nothing changes.
std::optional<PartitionChange> change_partition(const PartitionState& current, PartitionState wanted,
                                                const ElectionPolicy& policy);

// The members of `replicas` that are not in `others`, in their order.
Replicas without(const Replicas& replicas, const Replicas& others);
// Replaces the replicas. Those that stay keep their directories; new ones have none yet.
void set_replicas(PartitionState& state, Replicas replicas);

}  // namespace klamm::broker
