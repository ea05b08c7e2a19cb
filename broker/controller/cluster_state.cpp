#include "broker/controller/cluster_state.h"

#include "broker/metadata/snapshot.h"

namespace klamm::broker {

using protocol::Rule;

Refusal unknown_topic(std::string_view topic) {
  return {protocol::ErrorCode::unknown_topic_or_partition, fmt::format("there is no topic {}", topic)};
}

Refusal unknown_partition(std::string_view topic, PartitionIndex index) {
  return {protocol::ErrorCode::unknown_topic_or_partition, fmt::format("there is no partition {}-{}", topic, index)};
}

ClusterState::ClusterState(sim::Host& host, const NodeConfig& config, const raft::RaftLog& log)
    : host_(host),
      config_(config),
      image_(replay_metadata(log.snapshot().bytes, log.batches())),
      rules_(config.rules),
      epoch_(log.end().epoch),
      next_offset_(log.end().offset) {
  follow_features();
}

void ClusterState::write(MetadataRecord record) {
  if (!batch_) batch_.emplace(protocol::BatchOptions{.base_offset = next_offset_, .leader_epoch = epoch_});
  value_.resize(0);
  encode_metadata_record(value_, record);
  batch_->append(host_.calendar_ms(), std::nullopt, sim::as_text(value_.span()));
  ++next_offset_;
  image_.apply(std::move(record));
}

std::optional<sim::Bytes> ClusterState::take_batch() {
  if (!batch_) return std::nullopt;
  sim::Bytes bytes = batch_->finish();
  batch_.reset();
  return bytes;
}

const std::string* ClusterState::dynamic_setting(const TopicImage& topic, std::string_view name) const {
  for (const ConfigMap* config : {&topic.config, image_.broker_resource_config("")}) {
    if (!config) continue;
    if (const auto found = config->find(name); found != config->end()) return &found->second;
  }
  return nullptr;
}

ElectionPolicy ClusterState::policy_for(const TopicImage& topic) const {
  const std::string* unclean = dynamic_setting(topic, "unclean.leader.election.enable");
  const std::string* min_isr = dynamic_setting(topic, "min.insync.replicas");
  ElectionPolicy policy;
  if (unclean ? *unclean == "true" : config_.settings.flag("unclean.leader.election.enable")) {
    policy.type = ElectionType::unclean;
  }
  policy.min_isr =
      static_cast<size_t>(min_isr ? std::stoll(*min_isr) : config_.settings.integer("min.insync.replicas"));
  policy.keeps_eligible_replicas = has(Rule::eligible_leader_replicas);
  policy.shrink_bumps_leader_epoch = has(Rule::zookeeper) || !has(Rule::isr_shrink_keeps_leader_epoch);
  policy.waits_for_added_replicas_only = has(Rule::reassignment_waits_for_added_replicas);
  return policy;
}

bool ClusterState::can_lead(const PartitionState& partition, NodeId broker) const {
  const BrokerRegistration* registration = image_.alive_broker(broker);
  if (!registration || !registration->has_online_directory(partition.directory_of(broker))) return false;
  // Under ZooKeeper a broker that is shutting down goes on leading whatever nobody could take over.
  return !registration->in_controlled_shutdown || (has(Rule::zookeeper) && broker == partition.leader);
}

bool ClusterState::update(const TopicImage& topic, PartitionIndex index, PartitionState wanted, ElectionPolicy policy) {
  policy.can_lead = [this, &wanted](NodeId broker) { return can_lead(wanted, broker); };
  std::optional<PartitionChange> change = change_partition(topic.partitions[index], wanted, policy);
  if (change) write(PartitionRecord{topic.id, index, std::move(change->state), change->leader_source});
  return change.has_value();
}

bool ClusterState::is_current(NodeId broker, BrokerEpoch epoch) const {
  const BrokerRegistration* registration = image_.broker(broker);
  return registration && registration->epoch == epoch;
}

void ClusterState::fill_directories(PartitionState& partition) const {
  partition.directories.resize(partition.replicas.size());
  for (size_t place = 0; place < partition.replicas.size(); ++place) {
    const BrokerRegistration* broker = image_.broker(partition.replicas[place]);
    if (partition.directories[place].is_zero() && broker && broker->directories.size() == 1) {
      partition.directories[place] = broker->directories.front();
    }
  }
}

}  // namespace klamm::broker
