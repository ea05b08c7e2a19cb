// What the events of every publisher share: how partitions, groups, nodes and record contents are named.
//
// Publishing can fire a scenario's step, so a publisher may die or freeze at that line. Unless its comment says
// otherwise, publish an event straight after the change it reports, with nothing that blocks in between.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "protocol/types.h"
#include "sim/event.h"

namespace klamm::protocol::events {

// A leader epoch as wide as an event's field must be. A LeaderEpoch converts to it.
using WideEpoch = Distinct<LeaderEpochKind, int64_t, Arithmetic::steps>;

inline constexpr std::string_view default_cluster_id = "klamm";

// The text to intern, once, for a topic, group or transactional id: "orders", or "a/orders" in cluster a.
std::string scoped_name(std::string_view cluster_id, std::string_view name);
// Likewise for a partition: "orders-0" or "a/orders-0".
std::string partition_name(std::string_view cluster_id, std::string_view topic, int64_t index);

// Identifies a key or a value. Null is 0, and nothing else is.
int64_t content_hash(std::optional<std::string_view> bytes);

// The text to intern for some brokers: "1,3,2".
std::string broker_list(std::span<const NodeId> ids);

}  // namespace klamm::protocol::events
