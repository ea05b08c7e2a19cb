// The requests that can find a group under another protocol. An empty group passes to whichever protocol its next
// member speaks, and keeps its offsets. A classic group with members is converted when a member of the consumer
// protocol joins, and goes back by itself when the last such member is gone.
#pragma once

#include <string>

#include "broker/groups/classic/classic_group.h"
#include "broker/groups/consumer/consumer_group.h"

namespace klamm::broker {

void join_group(Group& group, const protocol::JoinGroupRequest& request, const std::string& client_id, int16_t version,
                const JoinAnswer& answer);
void consumer_group_heartbeat(Group& group, const ConsumerHeartbeat& request, const std::string& client_id,
                              const ConsumerAnswer& answer);

}  // namespace klamm::broker
