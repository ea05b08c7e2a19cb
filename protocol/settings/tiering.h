// What Kafka asks of the settings of tiered storage (KIP-405), beyond each one's own range.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/settings/settings.h"

namespace klamm::protocol {

inline constexpr std::string_view cluster_tiering_switch = "remote.log.storage.system.enable";
inline constexpr std::string_view topic_tiering_switch = "remote.storage.enable";

// The host that a cluster has with the first of them.
inline constexpr std::string_view object_store_name = "object-store";

// A local limit of this value is the topic's whole one.
inline constexpr int64_t same_as_total_retention = -2;

// Why a node with these settings refuses a topic that states those. `was_tiered`: before this change.
[[nodiscard]] std::optional<std::string> tiering_conflict(const Settings& node, const Settings& topic, bool was_tiered);

}  // namespace klamm::protocol
