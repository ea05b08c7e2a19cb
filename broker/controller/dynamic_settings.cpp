// Changing the settings of topics, groups and running brokers (KIP-226, KIP-339).
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "broker/controller/decisions.h"
#include "protocol/messages/alter_configs.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "protocol/settings/catalogue/catalogue.h"
#include "protocol/settings/definitions.h"
#include "protocol/settings/group_bounds.h"
#include "protocol/settings/tiering.h"
#include "sim/text/words.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;
using protocol::IncrementalAlterConfigsRequest;
using protocol::Listing;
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
  if (resource == ConfigResource::group && state.has(Rule::rewritten_group_coordinator)) {
    return name.empty() ? std::optional{Refusal{ErrorCode::invalid_request, "the group id is empty"}} : std::nullopt;
  }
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

const Listing* listing_of(const ClusterState& state, const ConfigRecord& record) {
  return find_listing(scope_of(record.resource), record.name, state.config().settings.release());
}

// The value of a list after an append or a subtraction. Throws BadSetting.
std::string edit_list(const ClusterState& state, const ConfigRecord& record, Operation operation) {
  const Listing* listing = listing_of(state, record);
  if (!listing || listing->type != Listing::Type::list) {
    throw protocol::BadSetting(fmt::format("{} is not a list", record.name));
  }
  const Settings& file = state.config().settings;
  const Settings inherited = record.resource == ConfigResource::topic ? Settings::topic_defaults(file) : file;
  const ConfigMap* stated = stated_on(state.image(), record.resource, record.resource_name);
  std::string_view before =
      inherited.exists(record.name) ? inherited.text(record.name) : listing->default_value.value_or("");
  if (stated && stated->contains(record.name)) before = stated->at(record.name);
  std::vector<std::string_view> items = split(before, ',');
  for (const std::string_view item : split(*record.value, ',')) {
    if (operation == Operation::subtract) {
      std::erase(items, item);
    } else if (std::find(items.begin(), items.end(), item) == items.end()) {
      items.push_back(item);
    }
  }
  return fmt::to_string(fmt::join(items, ","));
}

bool can_change_on_broker(const ClusterState& state, const ConfigRecord& record) {
  if (find_definition(Scope::broker, record.name)) return protocol::is_dynamic(record.name);
  const Listing* listing = listing_of(state, record);
  return !listing || listing->is(Listing::dynamic) || listing->is(Listing::quota);
}

// Of all that a group would then state.
std::optional<Refusal> check_group(const ClusterState& state, const std::string& group_id,
                                   const std::vector<ConfigRecord>& records) {
  const Settings& file = state.config().settings;
  Settings own{Scope::group, file.release()};
  if (const ConfigMap* stated = stated_on(state.image(), ConfigResource::group, group_id)) {
    for (const auto& [name, value] : *stated) own.set(name, value);
  }
  for (const ConfigRecord& record : records)
    record.value ? own.set(record.name, *record.value) : own.unset(record.name);
  std::optional<protocol::SettingFlaw> flaw = flaw_of_group_settings(own, file, state.config().rules);
  return flaw ? std::optional{Refusal{ErrorCode::invalid_config, std::move(flaw->why)}} : std::nullopt;
}

std::optional<Refusal> prepare_setting(const ClusterState& state, ConfigRecord& record, Operation operation) {
  if (operation < Operation::set || operation > Operation::subtract) {
    return Refusal{ErrorCode::invalid_request, "unknown operation"};
  }
  if (record.resource == ConfigResource::broker) {
    if (operation != Operation::remove && !can_change_on_broker(state, record)) {
      return Refusal{ErrorCode::invalid_request, fmt::format("{} cannot change while a broker runs", record.name)};
    }
    // KIP-966: the controller and every leader must agree on the minimum.
    if (record.name == min_isr_setting && !record.resource_name.empty() && state.has(Rule::eligible_leader_replicas)) {
      return Refusal{ErrorCode::invalid_config, "with eligible leader replicas, all brokers share min.insync.replicas"};
    }
    if (record.name == min_isr_setting && operation == Operation::remove && state.has(Rule::eligible_leader_replicas)) {
      return Refusal{ErrorCode::invalid_config,
                     "Cluster-level min.insync.replicas cannot be removed while ELR is enabled."};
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
  if (resource == ConfigResource::group) {
    if (auto refusal = check_group(state, asked.resource_name, records)) return refusal;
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
    if (!settings.stated().empty()) {
      record.value = settings.stated().front().value;
    } else if (const Listing* listing = listing_of(state, record)) {
      record.value = listed_value(*listing, *record.value);
    } else if (record.name.starts_with("confluent.")) {
      // Applications that were written for Confluent's brokers are to run here too.
      record.value.reset();
    } else if (record.resource != ConfigResource::broker) {
      return Refusal{ErrorCode::invalid_config,
                     fmt::format("Kafka {} has no setting {}", settings.release().name(), record.name)};
    }
  } catch (const protocol::BadSetting& bad) {
    // A broker tries its own settings out before the controller sees them.
    return Refusal{record.resource == ConfigResource::broker ? ErrorCode::invalid_request : ErrorCode::invalid_config,
                   bad.what()};
  }
  return std::nullopt;
}

std::optional<Refusal> check_topic_settings(const ClusterState& state, const ConfigMap& before,
                                            const std::vector<ConfigRecord>& changes) try {
  const Settings& node = state.config().settings;
  Settings topic{Scope::topic, node.release()};
  for (const auto& [name, value] : before) {
    const bool is_replaced = std::ranges::count(changes, name, &ConfigRecord::name) > 0;
    if (!is_replaced || name == protocol::topic_tiering_switch) topic.set(name, value);
  }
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
} catch (const protocol::BadSetting& bad) {
  // It was stored under another release.
  return Refusal{ErrorCode::invalid_config, bad.what()};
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
