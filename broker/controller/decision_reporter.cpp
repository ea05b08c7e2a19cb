#include "broker/controller/decision_reporter.h"

#include "protocol/events/controller.h"

namespace klamm::broker {
namespace {

namespace events = protocol::events;

events::BrokerStanding standing_of(const BrokerRegistration& broker, Offset offset) {
  if (broker.epoch == offset) return events::BrokerStanding::registered_fenced;
  if (broker.fenced) return events::BrokerStanding::fenced;
  return broker.in_controlled_shutdown ? events::BrokerStanding::shutting_down : events::BrokerStanding::unfenced;
}

events::Election election_of(LeaderSource source) {
  switch (source) {
    case LeaderSource::none: break;
    case LeaderSource::in_sync: return events::Election::in_sync;
    case LeaderSource::eligible: return events::Election::eligible;
    case LeaderSource::last_known_leader: return events::Election::last_known_leader;
    case LeaderSource::unclean: return events::Election::unclean;
  }
  return events::Election::none;
}

}  // namespace

DecisionReporter::DecisionReporter(sim::Host& host, const std::string& cluster_id)
    : host_(host), cluster_id_(cluster_id), cluster_(host.intern(cluster_id)) {}

void DecisionReporter::start_from(const sim::Bytes& snapshot) {
  topics_.clear();
  for_each_metadata_record(snapshot, [&](Offset offset, const MetadataRecord& record) {
    if (const auto* topic = std::get_if<TopicRecord>(&record)) report(offset, *topic);
    if (const auto* partition = std::get_if<PartitionRecord>(&record)) topic_of(*partition);
  });
}

void DecisionReporter::report(const sim::Bytes& batch) {
  for_each_metadata_record(batch, [&](Offset offset, const MetadataRecord& record) {
    std::visit(
        [&](const auto& alternative) {
          if constexpr (requires { this->report(offset, alternative); }) this->report(offset, alternative);
        },
        record);
  });
  host_.note_change(sim::Change::layout);
}

void DecisionReporter::report(Offset offset, const BrokerRecord& record) {
  host_.emit(events::BrokerStandingChanged{cluster_, offset, record.broker.id, standing_of(record.broker, offset)});
}

void DecisionReporter::report(Offset offset, const UnregisterBrokerRecord& record) {
  host_.emit(events::BrokerStandingChanged{cluster_, offset, record.id, events::BrokerStanding::fenced});
}

void DecisionReporter::report(Offset offset, const FeatureLevelRecord& record) {
  host_.emit(events::FeatureLevelSet{cluster_, offset, host_.intern(record.name), record.level});
}

void DecisionReporter::report(Offset offset, const SupportedFeaturesRecord& record) {
  if (record.is_controller) host_.emit(events::ControllerRegistered{cluster_, offset, record.node});
}

void DecisionReporter::report(Offset /*offset*/, const TopicRecord& record) {
  topics_[record.id] = {record.name, host_.intern(events::scoped_name(cluster_id_, record.name)), {}};
}

void DecisionReporter::report(Offset offset, const RemoveTopicRecord& record) {
  host_.emit(events::TopicDeleted{cluster_, offset, topics_.at(record.id).name});
  topics_.erase(record.id);
}

DecisionReporter::Topic& DecisionReporter::topic_of(const PartitionRecord& record) {
  Topic& topic = topics_.at(record.topic_id);
  if (record.index == std::ssize(topic.partitions)) {
    topic.partitions.push_back(host_.intern(events::partition_name(cluster_id_, topic.text, record.index)));
  }
  return topic;
}

void DecisionReporter::report(Offset offset, const PartitionRecord& record) {
  const Topic& topic = topic_of(record);
  const PartitionState& state = record.state;
  host_.emit(events::PartitionChanged{cluster_, offset, topic.name, topic.partitions[record.index],
                                      state.partition_epoch, state.leader, state.leader_epoch,
                                      election_of(record.leader_source), name_of(state.replicas), name_of(state.isr),
                                      name_of(state.eligible), static_cast<int64_t>(record.topic_id.low)});
}

void DecisionReporter::report(Offset offset, const ConfigRecord& record) {
  const bool is_of_topic = record.resource == ConfigResource::topic;
  if (record.name != "unclean.leader.election.enable" || (!is_of_topic && !record.resource_name.empty())) return;
  const sim::Name topic =
      is_of_topic ? host_.intern(events::scoped_name(cluster_id_, record.resource_name)) : sim::Name::none;
  const events::Stated value = record.value == "true" ? events::Stated::on : events::Stated::off;
  host_.emit(events::UncleanElectionSet{cluster_, offset, topic, record.value ? value : events::Stated::unset});
}

sim::Name DecisionReporter::name_of(const Replicas& brokers) {
  const auto [entry, is_new] = broker_lists_.try_emplace(brokers);
  if (is_new) entry->second = host_.intern(events::broker_list(brokers));
  return entry->second;
}

}  // namespace klamm::broker
