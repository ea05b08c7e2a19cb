// The fetching half of a ShareFetch: waits for records in the session's partitions, and acquires them.
#pragma once

#include <map>

#include "broker/share/leader/share_leader.h"

namespace klamm::broker {

using ShareAnswers = std::map<PartitionById, protocol::ShareFetchResponse::Partition>;

// Blocks. Has an answer for each partition that failed or was read, without its index.
ShareAnswers fetch_shares(Broker& broker, ShareLeader& leader, const ShareSession& session,
                          const protocol::ShareFetchRequest& request);

}  // namespace klamm::broker
