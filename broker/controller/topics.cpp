// Creating, growing and deleting topics.
#include <algorithm>

#include "broker/controller/decisions.h"
#include "broker/controller/placement.h"
#include "protocol/error_reply.h"
#include "protocol/messages/create_partitions.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/delete_topics.h"

namespace klamm::broker {
namespace {

using protocol::CreatePartitionsRequest;
using protocol::CreateTopicsRequest;
using protocol::ErrorCode;

constexpr int32_t max_new_partitions = 10000;

// '.' and '_' look alike in the names of metrics, so Kafka allows only one of two such topics.
bool names_collide(std::string_view left, std::string_view right) {
  const auto plain = [](char letter) { return letter == '.' ? '_' : letter; };
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [&](char one, char other) { return plain(one) == plain(other); });
}

std::optional<Refusal> check_new_name(const MetadataImage& image, const std::string& name) {
  if (!is_valid_topic_name(name)) {
    return Refusal{ErrorCode::invalid_topic_exception, "a topic's name is 1 to 249 letters, digits, '.', '_' or '-'"};
  }
  if (image.topic(name)) return Refusal{ErrorCode::topic_already_exists, fmt::format("topic {} already exists", name)};
  for (const auto& [other, topic] : image.topics()) {
    if (names_collide(name, other)) {
      return Refusal{ErrorCode::invalid_topic_exception, fmt::format("topic {} collides with {}", name, other)};
    }
  }
  return std::nullopt;
}

std::optional<Refusal> check_count(int64_t count) {
  if (count <= 0) return Refusal{ErrorCode::invalid_partitions, "the number of partitions must go up"};
  if (count <= max_new_partitions) return std::nullopt;
  return Refusal{ErrorCode::policy_violation, fmt::format("the limit is {} new partitions", max_new_partitions)};
}

std::optional<Refusal> check_manual(const MetadataImage& image, const std::vector<Replicas>& assignments,
                                    size_t replication_factor) {
  for (const Replicas& replicas : assignments) {
    if (auto refusal = check_assignment(image, replicas)) return refusal;
    if (replicas.size() != replication_factor) {
      return Refusal{ErrorCode::invalid_replica_assignment, "partitions differ in their number of replicas"};
    }
    if (std::none_of(replicas.begin(), replicas.end(), [&](NodeId id) { return image.is_active(id); })) {
      return Refusal{ErrorCode::invalid_replica_assignment, "none of a partition's brokers is active"};
    }
  }
  return std::nullopt;
}

std::optional<Refusal> choose_replicas(ClusterState& state, const CreateTopicsRequest::Topic& topic,
                                       std::vector<Replicas>& assignments) {
  if (topic.assignments.empty()) {
    const protocol::Settings& settings = state.config().settings;
    const int64_t count = topic.num_partitions == -1 ? settings.integer("num.partitions") : topic.num_partitions;
    const int64_t factor =
        topic.replication_factor == -1 ? settings.integer("default.replication.factor") : topic.replication_factor;
    if (factor <= 0) return Refusal{ErrorCode::invalid_replication_factor, "a partition needs at least one replica"};
    if (auto refusal = check_count(count)) return refusal;
    return place_replicas(state, static_cast<int32_t>(count), static_cast<int32_t>(factor), assignments);
  }
  if (topic.num_partitions != -1 || topic.replication_factor != -1) {
    return Refusal{ErrorCode::invalid_request, "an assignment excludes a number of partitions or replicas"};
  }
  if (auto refusal = check_count(std::ssize(topic.assignments))) return refusal;
  assignments.resize(topic.assignments.size());
  for (const auto& [index, brokers] : topic.assignments) {
    if (index < 0 || index >= std::ssize(assignments) || !assignments[index].empty()) {
      return Refusal{ErrorCode::invalid_replica_assignment, "partitions must be numbered from 0, each once"};
    }
    assignments[index] = brokers;
  }
  return check_manual(state.image(), assignments, assignments.front().size());
}

void add_partitions(ClusterState& state, const TopicImage& topic, std::vector<Replicas> assignments) {
  for (Replicas& replicas : assignments) {
    PartitionState partition;
    partition.replicas = std::move(replicas);
    partition.isr = partition.replicas;
    std::erase_if(partition.isr, [&](NodeId id) { return !state.image().is_active(id); });
    partition.leader = partition.isr.front();
    state.fill_directories(partition);
    const auto index = PartitionIndex::of(topic.partitions.size());
    state.write(PartitionRecord{topic.id, index, std::move(partition), LeaderSource::in_sync});
  }
}

std::optional<Refusal> create_topic(ClusterState& state, const CreateTopicsRequest::Topic& topic, bool validate_only,
                                    protocol::CreateTopicsResponse::Topic& result) {
  if (auto refusal = check_new_name(state.image(), topic.name)) return refusal;
  std::vector<ConfigRecord> settings;
  for (const auto& [name, value] : topic.configs) {
    if (!value) return Refusal{ErrorCode::invalid_config, fmt::format("{} has no value", name)};
    ConfigRecord record{ConfigResource::topic, topic.name, name, value};
    if (auto refusal = normalize_setting(state, record)) return refusal;
    if (record.value) settings.push_back(std::move(record));
  }
  if (auto refusal = check_topic_settings(state, {}, settings)) return refusal;
  std::vector<Replicas> assignments;
  if (auto refusal = choose_replicas(state, topic, assignments)) return refusal;

  result.num_partitions = static_cast<int32_t>(assignments.size());
  result.replication_factor = static_cast<int16_t>(assignments.front().size());
  result.configs.emplace();
  for (const ConfigRecord& record : settings) result.configs->push_back({record.name, record.value});
  result.topic_id = random_uuid(state.host().random());
  if (validate_only) return std::nullopt;
  state.write(TopicRecord{topic.name, result.topic_id});
  for (ConfigRecord& record : settings) state.write(std::move(record));
  add_partitions(state, *state.image().topic(result.topic_id), std::move(assignments));
  return std::nullopt;
}

std::optional<Refusal> grow_topic(ClusterState& state, const CreatePartitionsRequest::Topic& asked,
                                  bool validate_only) {
  const TopicImage* topic = state.image().topic(asked.name);
  if (!topic) return unknown_topic(asked.name);
  const int64_t count = asked.count - std::ssize(topic->partitions);
  if (auto refusal = check_count(count)) return refusal;
  const PartitionState& model = topic->partitions.front();
  const size_t factor = model.replicas.size() - model.removing.size();

  std::vector<Replicas> assignments;
  if (asked.assignments) {
    if (std::ssize(*asked.assignments) != count) {
      return Refusal{ErrorCode::invalid_replica_assignment, "each new partition needs one list of replicas"};
    }
    for (const auto& assignment : *asked.assignments) assignments.push_back(assignment.broker_ids);
    if (auto refusal = check_manual(state.image(), assignments, factor)) return refusal;
  } else if (auto refusal =
                 place_replicas(state, static_cast<int32_t>(count), static_cast<int32_t>(factor), assignments)) {
    return refusal;
  }
  if (!validate_only) add_partitions(state, *topic, std::move(assignments));
  return std::nullopt;
}

// Calls `answer` once for each thing that a request names, with a refusal if it is named more than once.
template <class Asked, class Key, class Answer>
void for_each_distinct(const std::vector<Asked>& asked, Key key_of, Answer answer) {
  std::map<decltype(key_of(asked.front())), int> times;
  for (const Asked& one : asked) ++times[key_of(one)];
  for (const Asked& one : asked) {
    const int count = std::exchange(times[key_of(one)], 0);
    if (count == 1) answer(one, std::optional<Refusal>{});
    if (count > 1) answer(one, std::optional{Refusal{ErrorCode::invalid_request, "the request names the topic twice"}});
  }
}

constexpr auto name_of_topic = [](const auto& topic) { return topic.name; };

}  // namespace

protocol::CreateTopicsResponse decide(ClusterState& state, const CreateTopicsRequest& request) {
  protocol::CreateTopicsResponse response;
  for_each_distinct(request.topics, name_of_topic, [&](const auto& topic, std::optional<Refusal> refusal) {
    auto& result = response.topics.emplace_back();
    result.name = topic.name;
    if (!refusal) refusal = create_topic(state, topic, request.validate_only, result);
    if (refusal) refusal->write_to(result);
  });
  return response;
}

protocol::CreatePartitionsResponse decide(ClusterState& state, const CreatePartitionsRequest& request) {
  protocol::CreatePartitionsResponse response;
  for_each_distinct(request.topics, name_of_topic, [&](const auto& topic, std::optional<Refusal> refusal) {
    auto& result = response.results.emplace_back();
    result.name = topic.name;
    if (!refusal) refusal = grow_topic(state, topic, request.validate_only);
    if (refusal) refusal->write_to(result);
  });
  return response;
}

protocol::DeleteTopicsResponse decide(ClusterState& state, const protocol::DeleteTopicsRequest& request) {
  if (!state.config().settings.flag("delete.topic.enable")) {
    return protocol::error_response(request, ErrorCode::topic_deletion_disabled);
  }
  protocol::DeleteTopicsResponse response;
  const auto name_and_id = [](const auto& asked) { return std::pair{asked.name, asked.topic_id}; };
  for_each_distinct(request.topics, name_and_id, [&](const auto& asked, std::optional<Refusal> refusal) {
    const auto& [name, id] = asked;
    auto& result = response.responses.emplace_back(protocol::DeleteTopicsResponse::Topic{name, id});
    const TopicImage* topic = name ? state.image().topic(*name) : state.image().topic(id);
    if (name.has_value() != id.is_zero()) refusal = Refusal{ErrorCode::invalid_request, "give either a name or an id"};
    if (refusal) {
      refusal->write_to(result);
    } else if (topic) {
      result = {topic->name, topic->id};
      state.write(RemoveTopicRecord{topic->id});
    } else {
      result.error_code = name ? ErrorCode::unknown_topic_or_partition : ErrorCode::unknown_topic_id;
    }
  });
  return response;
}

}  // namespace klamm::broker
