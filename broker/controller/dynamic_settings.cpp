// Changing the settings of topics and running brokers (KIP-226, KIP-339).
#include <algorithm>
#include <charconv>
#include <set>

#include "broker/controller/decisions.h"
#include "protocol/messages/alter_configs.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "protocol/settings/definitions.h"
#include "protocol/settings/tiering.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;
using protocol::IncrementalAlterConfigsRequest;
using protocol::Rule;
using protocol::Scope;
using protocol::Settings;

enum class Operation : int8_t { set, remove, append, subtract };

constexpr std::string_view min_isr_setting = "min.insync.replicas";

Scope scope_of(ConfigResource resource) {
  if (resource == ConfigResource::group) return Scope::group;
  return resource == ConfigResource::topic ? Scope::topic : Scope::broker;
}

std::optional<Refusal> check_resource(const ClusterState& state, ConfigResource resource, const std::string& name) {
  if (resource == ConfigResource::topic) {
    return state.image().topic(name) ? std::nullopt : std::optional{unknown_topic(name)};
  }
  if (resource == ConfigResource::group && state.has(Rule::rewritten_group_coordinator)) return std::nullopt;
  if (resource != ConfigResource::broker) return Refusal{ErrorCode::invalid_request, "unsupported type of resource"};
  if (name.empty()) return std::nullopt;
  int32_t id = -1;
  std::from_chars(name.data(), name.data() + name.size(), id);
  if (name == std::to_string(id) && state.image().broker(NodeId::of(id))) return std::nullopt;
  return Refusal{ErrorCode::broker_id_not_registered, fmt::format("broker {} is not registered", name)};
}

const ConfigMap* stated_on(const MetadataImage& image, ConfigResource resource, const std::string& name) {
  if (resource == ConfigResource::group) {
    const auto own = image.group_configs().find(name);
    return own == image.group_configs().end() ? nullptr : &own->second;
  }
  if (resource != ConfigResource::topic) return image.broker_resource_config(name);
  const TopicImage* topic = image.topic(name);
  return topic ? &topic->config : nullptr;
}

// The value of a list after an append or a subtraction. Throws BadSetting.
std::string edit_list(const ClusterState& state, const ConfigRecord& record, Operation operation) {
  const bool is_topic = record.resource == ConfigResource::topic;
  const protocol::Definition* definition = find_definition(scope_of(record.resource), record.name);
  if (!definition || definition->type != protocol::Definition::Type::list) {
    throw protocol::BadSetting(fmt::format("{} is not a list", record.name));
  }
  Settings settings = is_topic ? Settings::topic_defaults(state.config().settings) : state.config().settings;
  const ConfigMap* stated = stated_on(state.image(), record.resource, record.resource_name);
  if (stated && stated->contains(record.name)) settings.set(record.name, stated->at(record.name));
  std::vector<std::string> items = settings.list(record.name);
  settings.set(record.name, *record.value);
  for (const std::string& item : settings.list(record.name)) {
    if (operation == Operation::subtract) {
      std::erase(items, item);
    } else if (std::find(items.begin(), items.end(), item) == items.end()) {
      items.push_back(item);
    }
  }
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ",") + item;
  return text;
}

std::optional<Refusal> prepare_setting(const ClusterState& state, ConfigRecord& record, Operation operation) {
  if (operation < Operation::set || operation > Operation::subtract) {
    return Refusal{ErrorCode::invalid_request, "unknown operation"};
  }
  if (record.resource == ConfigResource::broker) {
    if (find_definition(Scope::broker, record.name) && !protocol::is_dynamic(record.name)) {
      return Refusal{ErrorCode::invalid_request, fmt::format("{} cannot change while a broker runs", record.name)};
    }
    // KIP-966: the controller and every leader must agree on the minimum.
    if (record.name == min_isr_setting && !record.resource_name.empty() && state.has(Rule::eligible_leader_replicas)) {
      return Refusal{ErrorCode::invalid_config, "with eligible leader replicas, all brokers share min.insync.replicas"};
    }
  }
  if (operation == Operation::remove) {
    record.value.reset();
    return std::nullopt;
  }
  try {
    if (operation != Operation::set) record.value = edit_list(state, record, operation);
  } catch (const protocol::BadSetting& bad) {
    return Refusal{ErrorCode::invalid_config, bad.what()};
  }
  return normalize_setting(state, record);
}

// Under another minimum the high watermark may move past what the eligible replicas hold.
void clear_eligible_replicas(ClusterState& state, const TopicImage& topic) {
  for (PartitionIndex index = 0; const PartitionState* partition = topic.partition(index); ++index) {
    if (partition->eligible.empty()) continue;
    PartitionState wanted = *partition;
    wanted.eligible.clear();
    state.update(topic, index, std::move(wanted), state.policy_for(topic));
  }
}

std::optional<Refusal> check_form(const IncrementalAlterConfigsRequest& request,
                                  const IncrementalAlterConfigsRequest::Resource& asked) {
  const auto is_same = [&](const auto& other) {
    return other.resource_type == asked.resource_type && other.resource_name == asked.resource_name;
  };
  if (std::count_if(request.resources.begin(), request.resources.end(), is_same) > 1) {
    return Refusal{ErrorCode::invalid_request, "the request names the resource twice"};
  }
  std::set<std::string_view> names;
  for (const auto& [name, operation, value] : asked.configs) {
    if (!names.insert(name).second) return Refusal{ErrorCode::invalid_request, fmt::format("{} is there twice", name)};
    if (!value && static_cast<Operation>(operation) != Operation::remove) {
      return Refusal{ErrorCode::invalid_request, fmt::format("{} has no value", name)};
    }
  }
  return std::nullopt;
}

std::optional<Refusal> alter_resource(ClusterState& state, const IncrementalAlterConfigsRequest::Resource& asked,
                                      bool validate_only) {
  const auto resource = static_cast<ConfigResource>(asked.resource_type);
  // Kafka finds fault with a value before it misses the topic.
  std::optional<Refusal> absence = check_resource(state, resource, asked.resource_name);
  if (absence && resource != ConfigResource::topic) return absence;
  std::vector<ConfigRecord> records;
  for (const auto& config : asked.configs) {
    records.push_back({resource, asked.resource_name, config.name, config.value});
    if (auto refusal = prepare_setting(state, records.back(), static_cast<Operation>(config.config_operation)))
      return refusal;
  }
  if (resource == ConfigResource::topic && !absence) {
    if (auto refusal = check_topic_settings(state, state.image().topic(asked.resource_name)->config, records))
      return refusal;
  }
  if (absence || validate_only) return absence;
  for (const ConfigRecord& record : records) {
    state.write(record);
    if (record.name != min_isr_setting) continue;
    for (const auto& [name, topic] : state.image().topics()) {
      if (resource == ConfigResource::broker || name == asked.resource_name) clear_eligible_replicas(state, topic);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> normalize_setting(const ClusterState& state, ConfigRecord& record) {
  Settings settings{scope_of(record.resource), state.config().settings.release()};
  try {
    settings.set(record.name, *record.value);
  } catch (const protocol::BadSetting& bad) {
    return Refusal{ErrorCode::invalid_config, bad.what()};
  }
  record.value = settings.stated().empty() ? std::nullopt : std::optional{settings.stated().front().value};
  return std::nullopt;
}

std::optional<Refusal> check_topic_settings(const ClusterState& state, const ConfigMap& before,
                                            const std::vector<ConfigRecord>& changes) {
  const Settings& node = state.config().settings;
  Settings topic{Scope::topic, node.release()};
  for (const auto& [name, value] : before) topic.set(name, value);
  const bool was_tiered = topic.flag(protocol::topic_tiering_switch);
  for (const ConfigRecord& change : changes) {
    if (change.value) {
      topic.set(change.name, *change.value);
    } else {
      topic.unset(change.name);
    }
  }
  std::optional<std::string> conflict = protocol::tiering_conflict(node, topic, was_tiered);
  return conflict ? std::optional{Refusal{ErrorCode::invalid_config, std::move(*conflict)}} : std::nullopt;
}

protocol::IncrementalAlterConfigsResponse decide(ClusterState& state, const IncrementalAlterConfigsRequest& request) {
  protocol::IncrementalAlterConfigsResponse response;
  for (const auto& resource : request.resources) {
    auto& result = response.responses.emplace_back();
    result.resource_type = resource.resource_type;
    result.resource_name = resource.resource_name;
    std::optional<Refusal> refusal = check_form(request, resource);
    if (!refusal) refusal = alter_resource(state, resource, request.validate_only);
    if (refusal) refusal->write_to(result);
  }
  // KRaft's controller leaves this to its periodic search.
  if (state.has(Rule::zookeeper) && !request.validate_only) elect_unclean_leaders(state);
  return response;
}

// The older request: whatever it does not name is removed.
protocol::AlterConfigsResponse decide(ClusterState& state, const protocol::AlterConfigsRequest& request) {
  IncrementalAlterConfigsRequest changes{.validate_only = request.validate_only};
  for (const auto& asked : request.resources) {
    auto& configs =
        changes.resources
            .emplace_back(IncrementalAlterConfigsRequest::Resource{asked.resource_type, asked.resource_name})
            .configs;
    const ConfigMap* stated =
        stated_on(state.image(), static_cast<ConfigResource>(asked.resource_type), asked.resource_name);
    ConfigMap unnamed = stated ? *stated : ConfigMap{};
    for (const auto& [name, value] : asked.configs) {
      configs.push_back({name, static_cast<int8_t>(Operation::set), value});
      unnamed.erase(name);
    }
    for (const auto& [name, value] : unnamed) configs.push_back({name, static_cast<int8_t>(Operation::remove)});
  }
  protocol::AlterConfigsResponse response;
  for (const auto& result : decide(state, changes).responses) {
    response.responses.push_back({result.error_code, result.error_message, result.resource_type, result.resource_name});
  }
  return response;
}

}  // namespace klamm::broker
