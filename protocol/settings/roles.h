// Brokers and controllers take the same settings, and each goes by its own file. This says whose value counts.
#pragma once

#include <string_view>

#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"

namespace klamm::protocol {

[[nodiscard]] bool is_read_by_controllers(std::string_view name);

// Whether the controller's value counts, rather than that of a broker with these settings. Of num.partitions and
// default.replication.factor this speaks for the topics that a broker creates by itself. A CreateTopics request that
// leaves them out always gets the controller's.
[[nodiscard]] bool is_left_to_controller(std::string_view name, const Settings& broker, const Rules& rules);

}  // namespace klamm::protocol
