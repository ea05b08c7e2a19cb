// What follows from a consumer's group.protocol.
#pragma once

#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

[[nodiscard]] bool speaks_consumer_protocol(const ClientSpec& client);
// Its group's entry under `groups`; null if there is none.
[[nodiscard]] const GroupSpec* group_of(const Scenario& scenario, const ClientSpec& client);
// Its own; under the consumer protocol its group's, or else its brokers'.
[[nodiscard]] sim::Duration session_timeout_of(const Scenario& scenario, const ClientSpec& client);

// Why that cluster takes no ConsumerGroupHeartbeat; empty if it does.
[[nodiscard]] std::string lack_of_consumer_protocol(const ClusterSpec& cluster);
// Throws BadInput if the client asks for a protocol that its cluster lacks, and that no step may bring.
void check_group_protocol(const Scenario& scenario, const ClientSpec& client);

}  // namespace klamm::scenarios
