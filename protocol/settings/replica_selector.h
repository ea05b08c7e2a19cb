// The one value of replica.selector.class that the model knows.
#pragma once

#include <string_view>

namespace klamm::protocol {

inline constexpr std::string_view rack_aware_selector = "org.apache.kafka.common.replica.RackAwareReplicaSelector";

}  // namespace klamm::protocol
