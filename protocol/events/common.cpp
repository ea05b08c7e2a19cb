#include "protocol/events/common.h"

#include <xxhash.h>

namespace klamm::protocol::events {

std::string scoped_name(std::string_view cluster_id, std::string_view name) {
  if (cluster_id.empty() || cluster_id == default_cluster_id) return std::string{name};
  return std::string{cluster_id}.append("/").append(name);
}

std::string partition_name(std::string_view cluster_id, std::string_view topic, int64_t index) {
  return scoped_name(cluster_id, topic).append("-").append(std::to_string(index));
}

int64_t content_hash(std::optional<std::string_view> bytes) {
  if (!bytes) return 0;
  return static_cast<int64_t>(XXH3_64bits(bytes->data(), bytes->size()) >> 1U) | 1;
}

std::string broker_list(std::span<const NodeId> ids) {
  std::string text;
  for (const NodeId id : ids) text.append(text.empty() ? "" : ",").append(std::to_string(id));
  return text;
}

}  // namespace klamm::protocol::events
