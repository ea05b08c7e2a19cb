#include "protocol/settings/group_bounds.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/table.h"

namespace klamm::protocol {
namespace {

// "group.share.min.session.timeout.ms" for "share.session.timeout.ms" and "min".
std::string bound_of(std::string_view group_setting, std::string_view side) {
  const size_t dot = group_setting.find('.');
  return fmt::format("group.{}.{}{}", group_setting.substr(0, dot), side, group_setting.substr(dot));
}

std::optional<SettingFlaw> check_bounds(std::string_view group_setting, std::string_view name, int64_t value,
                                        const Settings& node) {
  for (const std::string_view side : {"min", "max"}) {
    const std::string bound = bound_of(group_setting, side);
    if (!node.exists(bound)) continue;
    if (const int64_t limit = node.integer(bound); side == "min" ? value < limit : value > limit) {
      return SettingFlaw{name, fmt::format("{} is {}, but {} is {}", name, value, bound, limit)};
    }
  }
  return std::nullopt;
}

// `prefix` is "" for a group's settings, and "group." for a node's.
std::optional<SettingFlaw> check_heartbeats(const Settings& settings, std::string_view prefix) {
  for (const std::string_view kind : {"consumer", "share"}) {
    const std::string session = fmt::format("{}{}.session.timeout.ms", prefix, kind);
    const std::string heartbeat = fmt::format("{}{}.heartbeat.interval.ms", prefix, kind);
    if (!settings.exists(session) || settings.integer(heartbeat) < settings.integer(session)) continue;
    return SettingFlaw{find_definition(settings.scope(), settings.is_stated(session) ? session : heartbeat)->name,
                       fmt::format("{} is {}, and must be more than {}, which is {}", session,
                                   settings.integer(session), heartbeat, settings.integer(heartbeat))};
  }
  return std::nullopt;
}

}  // namespace

bool bears_on_group_settings(std::string_view node_setting) {
  return node_setting.starts_with("group.") && std::ranges::any_of(table::group_table(), [&](const Definition& row) {
           return node_setting == row.counterparts || node_setting == bound_of(row.name, "min") ||
                  node_setting == bound_of(row.name, "max");
         });
}

std::optional<SettingFlaw> value_out_of_bounds(const Settings& group, const Settings& controller) {
  for (const Settings::Stated& stated : group.stated()) {
    if (auto flaw = check_bounds(stated.name, stated.name, group.integer(stated.name), controller)) return flaw;
  }
  return std::nullopt;
}

std::optional<SettingFlaw> flaw_of_group_settings(const Settings& group, const Settings& controller,
                                                  const Rules& rules) {
  Settings whole = Settings::group_defaults(controller);
  if (!rules.has(Rule::group_settings_follow_broker)) {
    // What a group leaves out of a share group's settings is checked as Kafka's default, whatever the node has.
    for (const Definition& row : table::group_table()) {
      if (row.name.starts_with("share.")) whole.set(row.name, row.default_in(group.release()));
    }
  }
  whole.merge(group);
  if (auto flaw = value_out_of_bounds(whole, controller)) return flaw;
  return check_heartbeats(whole, "");
}

std::optional<SettingFlaw> flaw_of_group_defaults(const Settings& node) {
  constexpr std::string_view protocols = "group.coordinator.rebalance.protocols";
  if (std::ranges::none_of(node.stated(), [](const auto& stated) { return stated.name.starts_with("group."); }))
    return std::nullopt;
  if (std::ranges::count(node.list(protocols), "classic") == 0)
    return SettingFlaw{protocols, fmt::format("{} must have 'classic'", protocols)};
  for (const Definition& row : table::group_table()) {
    if (!node.exists(row.counterparts)) continue;
    if (auto flaw = check_bounds(row.name, row.counterparts, node.integer(row.counterparts), node)) return flaw;
  }
  return check_heartbeats(node, "group.");
}

}  // namespace klamm::protocol
