// DescribeConfigs: the settings of a topic, a group or this broker, and where each value comes from.
#include <algorithm>

#include "broker/api/config_listing.h"
#include "broker/api/handlers.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {
namespace {

using protocol::DescribeConfigsResponse;
using protocol::ErrorCode;

ErrorCode describe_resource(const Broker& broker, const ConfigListing& listing, ConfigResource type,
                            const std::string& name, std::vector<ConfigListing::Config>& configs) {
  if (type == ConfigResource::topic) {
    if (!is_valid_topic_name(name)) return ErrorCode::invalid_topic_exception;
    const TopicImage* topic = broker.cluster->image().topic(name);
    if (!topic) return ErrorCode::unknown_topic_or_partition;
    configs = listing.of_topic(topic->config);
  } else if (type == ConfigResource::broker && (name.empty() || name == std::to_string(broker.id()))) {
    configs = name.empty() ? listing.of_cluster() : listing.of_broker();
  } else if (type == ConfigResource::group && !name.empty() &&
             broker.has(protocol::Rule::rewritten_group_coordinator)) {
    configs = listing.of_group(name);
  } else {
    return ErrorCode::invalid_request;
  }
  return ErrorCode::none;
}

}  // namespace

DescribeConfigsResponse handle(Broker& broker, const RequestContext&, const protocol::DescribeConfigsRequest& request) {
  const ConfigListing listing{broker};
  DescribeConfigsResponse response;
  for (const auto& asked : request.resources) {
    DescribeConfigsResponse::Resource& result = response.results.emplace_back();
    result.resource_type = asked.resource_type;
    result.resource_name = asked.resource_name;
    result.error_code = describe_resource(broker, listing, static_cast<ConfigResource>(asked.resource_type),
                                          asked.resource_name, result.configs);
    if (const auto& keys = asked.configuration_keys; keys && !keys->empty()) {
      std::erase_if(result.configs, [&](const ConfigListing::Config& config) {
        return std::find(keys->begin(), keys->end(), config.name) == keys->end();
      });
    }
    if (request.include_synonyms) continue;
    for (ConfigListing::Config& config : result.configs) config.synonyms.clear();
  }
  return response;
}

}  // namespace klamm::broker
