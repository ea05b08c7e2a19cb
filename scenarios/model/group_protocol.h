// What follows from a consumer's group.protocol.
#pragma once

#include "protocol/api_key.h"
#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

class ScenarioBuilder;

// Whether it is the one request by which a member both joins and stays, as JoinGroup and Heartbeat are to a classic
// one.
[[nodiscard]] constexpr bool is_joining_heartbeat(protocol::ApiKey api) {
  return api == protocol::ApiKey::consumer_group_heartbeat || api == protocol::ApiKey::share_group_heartbeat;
}

[[nodiscard]] bool speaks_consumer_protocol(const ClientSpec& client);
// Its group's entry under `groups`; null if there is none.
[[nodiscard]] const GroupSpec* group_of(const Scenario& scenario, const ClientSpec& client);
// What the group states, if it is not null, and else what its brokers do.
[[nodiscard]] protocol::Settings settings_of_group(const protocol::Settings& brokers, const GroupSpec* group);
// Its own; under the consumer protocol its group's, or else its brokers'.
[[nodiscard]] sim::Duration session_timeout_of(const Scenario& scenario, const ClientSpec& client);

// Why that cluster takes no ConsumerGroupHeartbeat; empty if it does.
[[nodiscard]] std::string lack_of_consumer_protocol(const ClusterSpec& cluster);
// Throws BadInput if the client asks for a protocol that its cluster lacks, and that no step so far turns on.
void check_group_protocol(const ScenarioBuilder& builder, const ClientSpec& client);

}  // namespace klamm::scenarios
