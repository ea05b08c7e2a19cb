#include "broker/metadata/topic_creator.h"

#include <algorithm>

#include "broker/metadata/controller_channel.h"
#include "protocol/events/controller.h"
#include "protocol/settings/roles.h"

namespace klamm::broker {

void TopicCreator::request(const std::string& name) {
  wanted_.insert(name);
  if (!task_.running()) task_ = host_.spawn([this] { send_requests(); });
}

// A refusal is not retried: whoever needs the topic asks again.
void TopicCreator::send_requests() {
  ControllerChannel channel{host_, link_};
  while (!wanted_.empty()) {
    protocol::CreateTopicsRequest request;
    for (const std::string& name : wanted_) request.topics.push_back(describe(name));
    const auto response = channel.call(request);
    for (const auto& topic : request.topics) wanted_.erase(topic.name);
    if (!response) continue;
    for (const auto& topic : response->topics) {
      if (topic.error_code != protocol::ErrorCode::none || is_internal_topic(topic.name)) continue;
      const sim::Name name = host_.intern(protocol::events::scoped_name(config_.cluster_id, topic.name));
      host_.emit(protocol::events::TopicAutoCreated{name});
    }
  }
}

protocol::CreateTopicsRequest::Topic TopicCreator::describe(const std::string& name) const {
  const protocol::Settings& settings = config_.settings;
  const auto text_of = [&](std::string_view setting) { return std::to_string(settings.integer(setting)); };
  protocol::CreateTopicsRequest::Topic topic;
  topic.name = name;
  const auto count_of = [&](std::string_view setting) {
    return protocol::is_left_to_controller(setting, settings, config_.rules) ? -1 : settings.integer(setting);
  };
  int64_t partitions = count_of("num.partitions");
  int64_t replicas = count_of("default.replication.factor");
  if (name == offsets_topic) {
    partitions = settings.integer("offsets.topic.num.partitions");
    replicas = settings.integer("offsets.topic.replication.factor");
    if (!config_.rules.has(protocol::Rule::offsets_topic_needs_all_replicas)) {
      const auto& brokers = link_.image().brokers();
      replicas = std::min<int64_t>(replicas, std::count_if(brokers.begin(), brokers.end(),
                                                           [](const auto& entry) { return !entry.second.fenced; }));
    }
    topic.configs = {{"cleanup.policy", "compact"},
                     {"compression.type", "producer"},
                     {"segment.bytes", text_of("offsets.topic.segment.bytes")}};
  } else if (name == transaction_state_topic) {
    partitions = settings.integer("transaction.state.log.num.partitions");
    replicas = settings.integer("transaction.state.log.replication.factor");
    topic.configs = {{"cleanup.policy", "compact"},
                     {"compression.type", "uncompressed"},
                     {"min.insync.replicas", text_of("transaction.state.log.min.isr")},
                     {"segment.bytes", text_of("transaction.state.log.segment.bytes")},
                     {"unclean.leader.election.enable", "false"}};
  } else if (name == share_state_topic) {
    partitions = settings.integer("share.coordinator.state.topic.num.partitions");
    replicas = settings.integer("share.coordinator.state.topic.replication.factor");
    topic.configs = {{"cleanup.policy", "delete"},
                     {"compression.type", "producer"},
                     {"min.insync.replicas", text_of("share.coordinator.state.topic.min.isr")},
                     {"retention.ms", "-1"},
                     {"segment.bytes", text_of("share.coordinator.state.topic.segment.bytes")}};
  }
  topic.num_partitions = static_cast<int32_t>(partitions);
  topic.replication_factor = static_cast<int16_t>(replicas);
  return topic;
}

}  // namespace klamm::broker
