// A node bounds each timeout and limit of groups, as group.consumer.min.session.timeout.ms and
// group.consumer.max.session.timeout.ms do consumer.session.timeout.ms. Each function here says what is wrong, if
// anything.
#pragma once

#include <optional>
#include <string>

#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"

namespace klamm::protocol {

struct SettingFlaw {
  std::string_view name;  // the setting to blame
  std::string why;
};

// Whether a controller goes by this setting of its own when it checks a group's.
[[nodiscard]] bool bears_on_group_settings(std::string_view node_setting);

// Of the values that `group` states, each taken alone.
[[nodiscard]] std::optional<SettingFlaw> value_out_of_bounds(const Settings& group, const Settings& controller);
// The controller's check of all that a group states.
[[nodiscard]] std::optional<SettingFlaw> flaw_of_group_settings(const Settings& group, const Settings& controller,
                                                                const Rules& rules);
// What keeps a real node from starting.
[[nodiscard]] std::optional<SettingFlaw> flaw_of_group_defaults(const Settings& node);

}  // namespace klamm::protocol
