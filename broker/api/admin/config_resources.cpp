#include "broker/api/admin/config_resources.h"

#include <algorithm>
#include <set>

#include "broker/metadata/cluster_link.h"
#include "sim/text/words.h"

namespace klamm::broker {

using namespace protocol;

namespace {

// Kafka's numbers.
constexpr ConfigResource logger_resource{8};
constexpr ConfigResource client_metrics_resource{16};
enum QuotaMatch : int8_t { by_name = 0, by_default = 1, by_any_name = 2 };

DescribeClientQuotasResponse refuse_filter(std::string why, ErrorCode error = ErrorCode::invalid_request) {
  return {.error_code = error, .error_message = std::move(why)};
}

}  // namespace

// Version 0 asks only for subscriptions to clients' metrics, of which there are none.
ListConfigResourcesResponse handle(Broker& broker, const RequestContext& context,
                                   const ListConfigResourcesRequest& request) {
  ListConfigResourcesResponse response;
  if (context.header.version == 0) return response;
  const std::set known{ConfigResource::topic, ConfigResource::broker, logger_resource, client_metrics_resource,
                       ConfigResource::group};
  std::set<ConfigResource> asked;
  for (const int8_t type : request.resource_types) asked.insert(ConfigResource{type});
  if (!std::ranges::includes(known, asked)) return {.error_code = ErrorCode::unsupported_version};
  const auto add = [&](std::string name, ConfigResource type) {
    if (asked.empty() || asked.contains(type))
      response.config_resources.push_back({std::move(name), static_cast<int8_t>(type)});
  };
  const MetadataImage& image = broker.cluster->image();
  for (const auto& [group_id, config] : image.group_configs()) add(group_id, ConfigResource::group);
  for (const ConfigResource type : {logger_resource, ConfigResource::broker}) {
    for (const auto& [id, registration] : image.brokers()) add(std::to_string(id), type);
  }
  for (const auto& [name, topic] : image.topics()) add(name, ConfigResource::topic);
  return response;
}

// No quota can be set, so a sound filter matches nothing.
DescribeClientQuotasResponse handle(Broker& /*broker*/, const RequestContext& /*context*/,
                                    const DescribeClientQuotasRequest& request) {
  std::set<std::string_view> types;
  for (const auto& [type, match_type, name] : request.components) {
    if (type.empty() || !types.insert(type).second) return refuse_filter("a type of entity is empty, or there twice");
    if (!is_listed(type, "ip user client-id"))
      return refuse_filter("unknown type of entity", ErrorCode::unsupported_version);
    if (match_type < by_name || match_type > by_any_name) return refuse_filter("unknown kind of match");
    if (name.has_value() != (match_type == by_name)) return refuse_filter("an exact match, and no other, takes a name");
  }
  if (types.contains("ip") && types.size() > 1) return refuse_filter("an address cannot go with a user or a client id");
  DescribeClientQuotasResponse response;
  response.entries.emplace();
  return response;
}

}  // namespace klamm::broker
