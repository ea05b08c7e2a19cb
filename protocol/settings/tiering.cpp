// After LogConfig.validateTopicLogConfigValues.
#include "protocol/settings/tiering.h"

#include <fmt/core.h>

#include <algorithm>

namespace klamm::protocol {
namespace {

std::optional<std::string> local_limit_conflict(const Settings& topic, std::string_view total_name) {
  const std::string local_name = fmt::format("local.{}", total_name);
  const int64_t total = topic.integer(total_name);
  const int64_t local = topic.integer(local_name);
  if (local == same_as_total_retention || local == total) return std::nullopt;
  if (total >= 0 && (local < 0 || local > total))
    return fmt::format("{} is {}, and must lie within {}, which is {}", local_name, local, total_name, total);
  if (!topic.flag("remote.log.copy.disable")) return std::nullopt;
  return fmt::format("with remote.log.copy.disable, {} must be -2 or the same as {}", local_name, total_name);
}

}  // namespace

std::optional<std::string> tiering_conflict(const Settings& node, const Settings& topic, bool was_tiered) {
  if (!topic.flag(topic_tiering_switch)) {
    if (!was_tiered || topic.flag("remote.log.delete.on.disable")) return std::nullopt;
    if (!topic.exists("remote.log.delete.on.disable")) return "remote.storage.enable cannot be turned off before 3.9";
    return "remote.storage.enable cannot be turned off without remote.log.delete.on.disable, which deletes what is "
           "stored; to keep that, set remote.log.copy.disable instead";
  }
  if (!node.flag(cluster_tiering_switch))
    return fmt::format("remote.storage.enable needs {} on the brokers and controllers", cluster_tiering_switch);
  Settings in_effect = Settings::topic_defaults(node);
  in_effect.merge(topic);
  if (std::ranges::count(in_effect.list("cleanup.policy"), "compact") > 0)
    return "a topic with remote.storage.enable cannot be compacted";
  if (std::optional<std::string> conflict = local_limit_conflict(in_effect, "retention.bytes")) return conflict;
  return local_limit_conflict(in_effect, "retention.ms");
}

}  // namespace klamm::protocol
