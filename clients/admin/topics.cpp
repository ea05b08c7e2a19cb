// The admin client's calls on topics and their settings.
#include "clients/admin/admin.h"
#include "clients/admin/session.h"
#include "protocol/messages/create_partitions.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/describe_configs.h"
#include "protocol/messages/incremental_alter_configs.h"

namespace klamm::clients {
namespace {

// Kafka's codes for ConfigResource.Type and AlterConfigOp.OpType.
constexpr int8_t topic_resource = 2;
constexpr int8_t broker_resource = 4;
constexpr int8_t group_resource = 32;
constexpr int8_t set_operation = 0;
constexpr int8_t delete_operation = 1;

protocol::CreateTopicsRequest::Topic creation_of(const NewTopic& topic) {
  const bool assigned = !topic.assignment.empty();
  protocol::CreateTopicsRequest::Topic entry{
      .name = topic.name,
      .num_partitions = assigned ? -1 : topic.partitions.value_or(-1),
      .replication_factor = static_cast<int16_t>(assigned ? -1 : topic.replicas.value_or(-1))};
  for (const Replicas& replicas : topic.assignment) {
    entry.assignments.push_back({protocol::PartitionIndex::of(entry.assignments.size()), replicas});
  }
  for (const auto& [name, value] : topic.config) entry.configs.push_back({name, value});
  return entry;
}

}  // namespace

Admin::Admin(sim::Host& host, std::vector<sim::Address> bootstrap, const protocol::Rules* rules)
    : session_(std::make_unique<AdminSession>(host, std::move(bootstrap), rules)) {}

Admin::~Admin() = default;

void Admin::create_topics(const std::vector<NewTopic>& topics) {
  protocol::CreateTopicsRequest request{.timeout_ms = AdminSession::request_timeout_ms};
  for (const NewTopic& topic : topics) request.topics.push_back(creation_of(topic));
  session_->keep_trying([&] {
    const auto response = session_->call_any(request);
    if (!response) return unanswered;
    for (const auto& result : response->topics) {
      if (result.error_code != protocol::ErrorCode::none) continue;
      std::erase_if(request.topics, [&](const auto& topic) { return topic.name == result.name; });
    }
    return first_error(response->topics);
  });
}

void Admin::delete_topic(const std::string& topic) {
  const protocol::DeleteTopicsRequest request{.topics = {{.name = topic}},
                                              .timeout_ms = AdminSession::request_timeout_ms};
  session_->keep_trying([&] {
    const auto response = session_->call_any(request);
    return response ? first_error(response->responses) : unanswered;
  });
}

void Admin::add_partitions(const std::string& topic, int32_t total) {
  const protocol::CreatePartitionsRequest request{.topics = {{.name = topic, .count = total}},
                                                  .timeout_ms = AdminSession::request_timeout_ms};
  session_->keep_trying([&] {
    const auto response = session_->call_any(request);
    return response ? first_error(response->results) : unanswered;
  });
}

TopicDescription Admin::describe_topic(const std::string& topic) {
  TopicDescription description;
  session_->keep_trying([&] {
    const auto response = session_->metadata(topic);
    if (!response || response->topics.empty()) return unanswered;
    const auto& entry = response->topics.front();
    description = {entry.topic_id, std::vector<PartitionDescription>(entry.partitions.size())};
    for (const auto& partition : entry.partitions) {
      description.partitions.at(partition.partition_index) = {partition.leader_id, partition.replica_nodes,
                                                              partition.isr_nodes};
    }
    return first_error(response->topics);
  });
  return description;
}

void Admin::alter_config(int8_t resource_type, const std::string& name, const ConfigChanges& changes) {
  protocol::IncrementalAlterConfigsRequest request{.resources = {{resource_type, name}}};
  for (const auto& [key, value] : changes) {
    request.resources.front().configs.push_back({key, value ? set_operation : delete_operation, value});
  }
  session_->keep_trying([&] {
    const auto response = session_->call_any(request);
    return response ? first_error(response->responses) : unanswered;
  });
}

void Admin::alter_topic_config(const std::string& topic, const ConfigChanges& changes) {
  alter_config(topic_resource, topic, changes);
}

void Admin::alter_group_config(const std::string& group, const ConfigChanges& changes) {
  alter_config(group_resource, group, changes);
}

void Admin::alter_cluster_config(const ConfigChanges& changes) { alter_config(broker_resource, "", changes); }

std::map<std::string, std::string> Admin::describe_topic_config(const std::string& topic) {
  return describe_config(topic_resource, topic);
}

std::map<std::string, std::string> Admin::describe_group_config(const std::string& group) {
  return describe_config(group_resource, group);
}

std::map<std::string, std::string> Admin::describe_config(int8_t resource_type, const std::string& name) {
  std::map<std::string, std::string> settings;
  session_->keep_trying([&] {
    const auto response = session_->call_any(protocol::DescribeConfigsRequest{.resources = {{resource_type, name}}});
    if (!response) return unanswered;
    for (const auto& result : response->results) {
      for (const auto& config : result.configs) {
        if (config.value) settings[config.name] = *config.value;
      }
    }
    return first_error(response->results);
  });
  return settings;
}

}  // namespace klamm::clients
