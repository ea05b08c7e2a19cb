// Which of the rules of replication that later releases mended has left a replica at odds with its leader.
#pragma once

#include <optional>

#include "check/history/facts.h"

namespace klamm::check {

// The replica should hold the committed log from that offset on, and does not. Nothing unless the cluster has such a
// rule and the replica's log shows its mark.
std::optional<protocol::Rule> faulty_rule(const Facts& facts, const PartitionFacts& partition,
                                          const ReplicaFacts& replica, Offset offset);

}  // namespace klamm::check
