#include "broker/controller/partition_change.h"

#include <algorithm>

#include "sim/defect.h"

namespace klamm::broker {
namespace {

struct Elected {
  NodeId leader = no_leader;
  LeaderSource source = LeaderSource::none;
};

bool contains_all(const Replicas& replicas, const Replicas& wanted) {
  return std::all_of(wanted.begin(), wanted.end(), [&](NodeId id) { return contains(replicas, id); });
}

void finish_reassignment(PartitionState& state, const ElectionPolicy& policy) {
  if (!state.is_reassigning()) return;
  Replicas staying = without(state.replicas, state.removing);
  const bool added_suffice = policy.waits_for_added_replicas_only && state.adding.size() >= state.removing.size();
  if (staying.empty() || !contains_all(state.isr, added_suffice ? state.adding : staying)) return;
  state.isr = without(state.isr, state.removing);
  set_replicas(state, std::move(staying));
  state.adding.clear();
  state.removing.clear();
}

// Below the minimum ISR the high watermark stands still, so whoever leaves the ISR then misses nothing committed.
Replicas eligible_replicas(const PartitionState& current, const PartitionState& next, const ElectionPolicy& policy) {
  Replicas eligible;
  if (!policy.keeps_eligible_replicas || next.isr.size() >= std::min(policy.min_isr, next.replicas.size())) {
    return eligible;
  }
  for (const NodeId id : next.replicas) {
    const bool was_complete = contains(current.isr, id) || contains(next.eligible, id);
    if (was_complete && !contains(next.isr, id) && id != policy.untrusted) eligible.push_back(id);
  }
  return eligible;
}

Elected choose_leader(const PartitionState& state, const ElectionPolicy& policy) {
  const bool has_isr = !state.isr.empty();
  const LeaderSource source = has_isr ? LeaderSource::in_sync : LeaderSource::eligible;
  const auto is_fit = [&](NodeId id) {
    return contains(has_isr ? state.isr : state.eligible, id) && policy.can_lead(id);
  };

  if (policy.type == ElectionType::preferred && is_fit(state.replicas.front())) return {state.replicas.front(), source};
  if (is_fit(state.leader)) return {state.leader, source};
  for (const NodeId id : state.replicas) {
    if (is_fit(id)) return {id, source};
  }
  if (!has_isr && state.eligible.empty() && contains(state.replicas, state.last_known_leader) &&
      policy.can_lead(state.last_known_leader)) {
    return {state.last_known_leader, LeaderSource::last_known_leader};
  }
  if (policy.type == ElectionType::unclean) {
    for (const NodeId id : state.replicas) {
      if (policy.can_lead(id)) return {id, LeaderSource::unclean};
    }
  }
  return {};
}

void install_leader(PartitionState& state, const Elected& elected, const ElectionPolicy& policy) {
  const bool falls_leaderless = elected.leader == no_leader && policy.keeps_eligible_replicas;
  state.last_known_leader = falls_leaderless ? state.leader : no_leader;
  state.leader = elected.leader;
  if (elected.source == LeaderSource::none || elected.source == LeaderSource::in_sync) return;
  state.isr = {elected.leader};
  state.eligible = elected.source == LeaderSource::eligible ? without(state.eligible, state.isr) : Replicas{};
}

}  // namespace

Replicas without(const Replicas& replicas, const Replicas& others) {
  Replicas rest = replicas;
  std::erase_if(rest, [&](NodeId id) { return contains(others, id); });
  return rest;
}

void set_replicas(PartitionState& state, Replicas replicas) {
  std::vector<Uuid> directories;
  directories.reserve(replicas.size());
  for (const NodeId id : replicas) directories.push_back(state.directory_of(id));
  state.replicas = std::move(replicas);
  state.directories = std::move(directories);
}

std::optional<PartitionChange> change_partition(const PartitionState& current, PartitionState wanted,
                                                const ElectionPolicy& policy) {
  PartitionChange change{std::move(wanted), LeaderSource::none};
  PartitionState& next = change.state;
  finish_reassignment(next, policy);
  next.eligible = eligible_replicas(current, next, policy);

  const Elected elected = choose_leader(next, policy);
  if (elected.leader != current.leader) {
    install_leader(next, elected, policy);
    change.leader_source = elected.source;
  }
  // Before KIP-966 the last member stays in the ISR, and leads again when it returns.
  if (next.isr.empty() && !policy.keeps_eligible_replicas) next.isr = current.isr;
  KLAMM_ASSERT(next.leader == no_leader || contains(next.isr, next.leader));
  if (next == current) return std::nullopt;

  const bool bumps_leader_epoch = next.leader != current.leader || !contains_all(next.replicas, current.replicas) ||
                                  (policy.shrink_bumps_leader_epoch && !contains_all(next.isr, current.isr));
  if (bumps_leader_epoch) ++next.leader_epoch;
  ++next.partition_epoch;
  return change;
}

}  // namespace klamm::broker
