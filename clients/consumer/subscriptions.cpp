#include "clients/consumer/subscriptions.h"

#include <algorithm>
#include <set>

#include "protocol/messages/list_offsets.h"

namespace klamm::clients {

namespace events = protocol::events;
using protocol::ListOffsetsRequest;
using protocol::Rule;
using Phase = Reading::Phase;

namespace {

template <class Element>
bool contains(const std::vector<Element>& elements, const Element& element) {
  return std::find(elements.begin(), elements.end(), element) != elements.end();
}

bool lies_past(Position position, Position other) {
  const bool epochs_known = position.epoch != protocol::no_leader_epoch && other.epoch != protocol::no_leader_epoch;
  return epochs_known && position.epoch != other.epoch ? position.epoch > other.epoch : position.offset > other.offset;
}

}  // namespace

Leader PartitionState::leader_in_metadata() const {
  if (static_cast<size_t>(id.partition) >= topic->partitions.size()) return {};
  const PartitionMetadata& known = topic->partitions[id.partition];
  if (known.last_seen_epoch > known.leader_epoch && known.leader_epoch != protocol::no_leader_epoch) {
    return {protocol::no_node, known.last_seen_epoch};
  }
  return {known.leader, known.leader_epoch};
}

void Subscriptions::set_topics(Kind kind, std::vector<std::string> topics) {
  if (kind != Kind::none && kind_ != Kind::none && kind != kind_) {
    throw ClientError(Failure::illegal_state, "subscribe() and assign() exclude each other; unsubscribe() first");
  }
  kind_ = kind;
  std::sort(topics.begin(), topics.end());
  topics.erase(std::unique(topics.begin(), topics.end()), topics.end());
  watch(std::exchange(topics_, std::move(topics)));
}

void Subscriptions::watch_group_topics(std::vector<std::string> topics) {
  watch(std::exchange(group_topics_, std::move(topics)));
}

void Subscriptions::watch(const std::vector<std::string>& dropped) {
  ClusterMetadata& metadata = network_.metadata();
  for (const std::string& name : dropped) {
    if (!contains(topics_, name) && !contains(group_topics_, name)) metadata.forget(metadata.topic(name));
  }
  for (const std::string& name : topics_) metadata.use(metadata.topic(name));
  for (const std::string& name : group_topics_) metadata.use(metadata.topic(name));
}

Partitions Subscriptions::assignment() const {
  Partitions partitions;
  partitions.reserve(assigned_.size());
  for (const auto& [id, partition] : states_) {
    if (partition.is_assigned()) partitions.push_back(id);
  }
  return partitions;
}

PartitionState& Subscriptions::state(const protocol::TopicPartition& partition) {
  const auto [entry, is_new] = states_.try_emplace(partition);
  PartitionState& found = entry->second;
  if (is_new) {
    ClusterMetadata& metadata = network_.metadata();
    found.id = partition;
    found.topic = &metadata.topic(partition.topic);
    found.name = host_.intern(events::partition_name(metadata.cluster_id(), partition.topic, partition.partition));
  }
  return found;
}

PartitionState& Subscriptions::assigned_state(const protocol::TopicPartition& partition) {
  PartitionState& found = state(partition);
  if (!found.is_assigned()) {
    throw ClientError(Failure::illegal_state, protocol::to_string(partition) + " is not assigned to this consumer");
  }
  return found;
}

void Subscriptions::assign(const Partitions& partitions, events::Ownership ending) {
  const std::set<protocol::TopicPartition> kept{partitions.begin(), partitions.end()};
  const std::vector<PartitionState*> before = assigned();
  assigned_.clear();
  by_source_.clear();
  for (PartitionState* partition : before) {
    if (kept.contains(partition->id)) {
      assigned_.push_back(partition);
      continue;
    }
    read_from(*partition, protocol::no_node);
    set_phase(*partition, Phase::unassigned);
    static_cast<Reading&>(*partition) = {};
    host_.emit(events::OwnershipChanged{consumer_, partition->name, ending});
  }
  for (const protocol::TopicPartition& id : partitions) {
    PartitionState& partition = state(id);
    if (partition.is_assigned()) continue;
    set_phase(partition, Phase::initializing);
    partition.turn = ++turns_;
    assigned_.push_back(&partition);
    host_.emit(events::OwnershipChanged{consumer_, partition.name, events::Ownership::assigned});
  }
}

void Subscriptions::move_to_end(PartitionState& partition) {
  if (!partition.is_assigned()) return;
  if (!by_source_.empty()) {
    std::vector<PartitionState*>& led = by_source_.at(partition.source());
    const auto place = std::ranges::lower_bound(led, partition.turn, {}, &PartitionState::turn);
    std::rotate(place, place + 1, led.end());
  }
  partition.turn = ++turns_;
  is_in_order_ = false;
}

const std::vector<PartitionState*>& Subscriptions::assigned() {
  if (!std::exchange(is_in_order_, true)) std::ranges::sort(assigned_, {}, &PartitionState::turn);
  return assigned_;
}

const std::map<protocol::NodeId, std::vector<PartitionState*>>& Subscriptions::by_source() {
  if (by_source_.empty()) {
    for (PartitionState* partition : assigned()) by_source_[partition->source()].push_back(partition);
  }
  return by_source_;
}

void Subscriptions::set_phase(PartitionState& partition, Phase phase) {
  --in_phase_[static_cast<size_t>(partition.phase)];
  ++in_phase_[static_cast<size_t>(phase)];
  partition.phase = phase;
}

void Subscriptions::read_from(PartitionState& partition, protocol::NodeId follower) {
  if (partition.read_replica == follower) return;
  partition.read_replica = follower;
  partition.read_replica_until = host_.pulse_now() + config_.read_replica_lease;
  by_source_.clear();
  host_.emit(events::ReadReplicaChanged{partition.name, follower});
}

void Subscriptions::set_leader(PartitionState& partition, Leader leader) {
  const bool can_check = config_.has(Rule::consumer_detects_truncation) &&
                         partition.position.epoch != protocol::no_leader_epoch &&
                         leader.epoch != protocol::no_leader_epoch;
  if (leader.node != partition.leader.node) by_source_.clear();
  if (leader != partition.leader) read_from(partition, protocol::no_node);
  partition.leader = leader;
  set_phase(partition, can_check ? Phase::awaiting_validation : Phase::fetching);
  partition.retry_at = {};
}

void Subscriptions::seek(PartitionState& partition, Position position, events::PositionSource source) {
  if (position.epoch != protocol::no_leader_epoch) {
    network_.metadata().note_epoch(*partition.topic, partition.id.partition, position.epoch);
  }
  partition.position = position;
  // rd_kafka_toppar_seek leaves the stored offset where it is.
  if (source != events::PositionSource::seek) partition.stored = {};
  set_leader(partition, partition.leader_in_metadata());
  host_.emit(events::PositionSet{consumer_, partition.name, position.offset, source});
}

void Subscriptions::seek_validated(PartitionState& partition, Position position, events::PositionSource source) {
  partition.position = position;
  set_phase(partition, Phase::fetching);
  partition.retry_at = {};
  host_.emit(events::PositionSet{consumer_, partition.name, position.offset, source});
}

void Subscriptions::request_reset(PartitionState& partition, protocol::Timestamp to, events::PositionSource cause) {
  set_phase(partition, Phase::awaiting_reset);
  partition.reset_to = to;
  partition.reset_cause = cause;
  partition.retry_at = {};
  host_.note_change();
}

bool Subscriptions::request_auto_reset(PartitionState& partition, events::PositionSource cause) {
  if (config_.offset_reset == events::OffsetReset::none) return false;
  const bool earliest = config_.offset_reset == events::OffsetReset::earliest;
  request_reset(partition, earliest ? ListOffsetsRequest::earliest : ListOffsetsRequest::latest, cause);
  return true;
}

void Subscriptions::advance(PartitionState& partition, Position position) const {
  partition.position = position;
  if (config_.auto_offset_store) partition.stored = position;
}

void Subscriptions::follow_leaders() {
  if (metadata_version_ == network_.metadata().version()) return;
  metadata_version_ = network_.metadata().version();
  for (PartitionState* partition : assigned_) {
    if (partition->phase != Phase::fetching && partition->phase != Phase::awaiting_validation) continue;
    const Leader leader = partition->leader_in_metadata();
    // Since KIP-320 a position holds on to its leader until there is another.
    if (leader.node == protocol::no_node && config_.has(Rule::consumer_detects_truncation)) continue;
    if (leader != partition->leader) set_leader(*partition, leader);
  }
}

std::vector<PartitionOffset> Subscriptions::consumed() const {
  std::vector<PartitionOffset> offsets;
  for (const auto& [id, partition] : states_) {
    if (!config_.has(Rule::librdkafka)) {
      if (partition.has_valid_position()) offsets.push_back({id, partition.position.offset, partition.position.epoch});
    } else if (lies_past(partition.stored, partition.committed)) {
      offsets.push_back({id, partition.stored.offset, partition.stored.epoch});
    }
  }
  return offsets;
}

}  // namespace klamm::clients
