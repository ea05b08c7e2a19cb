// DescribeConfigs: the modelled settings of a topic or of this broker, and where each value comes from.
#include "protocol/messages/describe_configs.h"

#include <algorithm>

#include "broker/api/handlers.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/settings/definitions.h"

namespace klamm::broker {
namespace {

using protocol::Definition;
using protocol::DescribeConfigsResponse;
using protocol::ErrorCode;
using protocol::Settings;
using DescribedResource = protocol::DescribeConfigsRequest::Resource;

// Kafka's numbers.
enum class ConfigSource : int8_t {
  topic = 1,
  dynamic_broker = 2,
  dynamic_default = 3,
  static_broker = 4,
  built_in = 5
};

ConfigSource source_on_broker(const Broker& broker, std::string_view name) {
  const auto is_set_on = [&](const std::string& resource) {
    const ConfigMap* config = broker.cluster->image().broker_resource_config(resource);
    return config && config->contains(name);
  };
  if (is_set_on(std::to_string(broker.id()))) return ConfigSource::dynamic_broker;
  if (is_set_on("")) return ConfigSource::dynamic_default;
  return broker.config.settings.is_stated(name) ? ConfigSource::static_broker : ConfigSource::built_in;
}

ConfigSource source_on_topic(const Broker& broker, const TopicImage& topic, const Definition& definition) {
  if (topic.config.contains(definition.name)) return ConfigSource::topic;
  for (std::string_view rest = definition.counterparts; !rest.empty();) {
    const size_t end = std::min(rest.find('|'), rest.size());
    if (const ConfigSource source = source_on_broker(broker, rest.substr(0, end)); source != ConfigSource::built_in)
      return source;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return ConfigSource::built_in;
}

void add_config(const DescribedResource& asked, const Settings& settings, std::string_view name, ConfigSource source,
                DescribeConfigsResponse::Resource& result) {
  const auto& keys = asked.configuration_keys;
  if (!settings.exists(name)) return;
  if (keys && !keys->empty() && std::find(keys->begin(), keys->end(), name) == keys->end()) return;
  DescribeConfigsResponse::Config& config = result.configs.emplace_back();
  config.name = name;
  if (settings.has_value(name)) config.value = settings.text(name);
  config.read_only = settings.scope() == protocol::Scope::broker && !protocol::is_dynamic(name);
  config.config_source = static_cast<int8_t>(source);
}

ErrorCode describe_topic_config(const Broker& broker, const DescribedResource& asked,
                                DescribeConfigsResponse::Resource& result) {
  const TopicImage* topic = broker.cluster->image().topic(asked.resource_name);
  if (!topic) return ErrorCode::unknown_topic_or_partition;
  Settings settings = Settings::topic_defaults(broker.cluster->settings());
  for (const auto& [name, value] : topic->config) settings.set(name, value);
  for (const Definition* definition : definitions(protocol::Scope::topic)) {
    add_config(asked, settings, definition->name, source_on_topic(broker, *topic, *definition), result);
  }
  return ErrorCode::none;
}

ErrorCode describe_broker_config(const Broker& broker, const DescribedResource& asked,
                                 DescribeConfigsResponse::Resource& result) {
  if (asked.resource_name.empty()) {
    const ConfigMap* defaults = broker.cluster->image().broker_resource_config("");
    if (!defaults) return ErrorCode::none;
    Settings settings = broker.config.settings;
    for (const auto& [name, value] : *defaults) {
      settings.set(name, value);
      add_config(asked, settings, name, ConfigSource::dynamic_default, result);
    }
    return ErrorCode::none;
  }
  if (asked.resource_name != std::to_string(broker.id())) return ErrorCode::invalid_request;
  for (const Definition* definition : definitions(protocol::Scope::broker)) {
    add_config(asked, broker.cluster->settings(), definition->name, source_on_broker(broker, definition->name), result);
  }
  return ErrorCode::none;
}

}  // namespace

DescribeConfigsResponse handle(Broker& broker, const RequestContext&, const protocol::DescribeConfigsRequest& request) {
  DescribeConfigsResponse response;
  for (const DescribedResource& asked : request.resources) {
    DescribeConfigsResponse::Resource& result = response.results.emplace_back();
    result.resource_type = asked.resource_type;
    result.resource_name = asked.resource_name;
    switch (static_cast<ConfigResource>(asked.resource_type)) {
      case ConfigResource::topic: result.error_code = describe_topic_config(broker, asked, result); break;
      case ConfigResource::broker: result.error_code = describe_broker_config(broker, asked, result); break;
      default: result.error_code = ErrorCode::invalid_request;
    }
  }
  return response;
}

}  // namespace klamm::broker
