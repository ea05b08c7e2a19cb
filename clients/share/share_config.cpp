#include "clients/share/share_config.h"

#include <fmt/core.h>

#include "clients/common/client_error.h"
#include "protocol/api_key.h"
#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::clients {
namespace {

// ShareConsumerConfig.SHARE_GROUP_UNSUPPORTED_CONFIGS.
constexpr std::string_view refused_for_share_groups =
    "auto.offset.reset enable.auto.commit group.instance.id isolation.level partition.assignment.strategy "
    "interceptor.classes session.timeout.ms heartbeat.interval.ms group.protocol group.remote.assignor";

}  // namespace

std::optional<std::string> why_not_for_share_group(std::string_view setting) {
  const bool is_refused = is_listed(setting, refused_for_share_groups);
  const std::string of_group = is_refused ? fmt::format("share.{}", setting) : std::string{setting};
  if (!of_group.starts_with("share.") || protocol::find_definition(protocol::Scope::group, of_group) == nullptr)
    return is_refused ? std::optional{fmt::format("{} cannot be set when using a share group", setting)} : std::nullopt;
  const std::string_view example = of_group == "share.auto.offset.reset" ? "earliest"
                                   : of_group == "share.isolation.level" ? "read_committed"
                                                                         : "...";
  return fmt::format(
      "{} cannot be set on a share consumer; the brokers keep it for the whole group, as in "
      "`groups: {{ID: {{config: {{{}: {}}}}}}}`",
      setting, of_group, example);
}

std::optional<std::string> share_config_conflict(const ClientConfig& config) {
  if (config.rules.has(protocol::Rule::librdkafka)) return "Klamm models only Java's share consumer";
  if (config.rules.max_version(protocol::ApiKey::share_fetch) < 1)
    return fmt::format("the client of Kafka {} has no share consumer; it came in 4.2, and as a preview in 4.1",
                       config.settings.release().name());
  for (const auto& [name, value] : config.settings.stated()) {
    if (auto why = why_not_for_share_group(name)) return why;
  }
  if (config.settings.is_stated("group.id") && config.settings.text("group.id").empty())
    return "a share consumer needs a group.id";
  return std::nullopt;
}

ShareConfig::ShareConfig(const ClientConfig& config) {
  if (const auto conflict = share_config_conflict(config)) throw ClientError(Failure::config, *conflict);
  const protocol::Settings& settings = config.settings;
  if (!settings.has_value("group.id")) throw ClientError(Failure::config, "a share consumer needs a group.id");
  acknowledges_explicitly = settings.text("share.acknowledgement.mode") == "explicit";
  limits_records = settings.exists("share.acquire.mode") && settings.text("share.acquire.mode") == "record_limit";
  can_renew = config.rules.max_version(protocol::ApiKey::share_acknowledge) >= 2;
}

}  // namespace klamm::clients
