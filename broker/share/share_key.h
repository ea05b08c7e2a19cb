// A share-partition: one partition as one share group sees it.
#pragma once

#include <string>

#include "broker/groups/consumer/consumer_state.h"

namespace klamm::broker {

struct ShareKey {
  std::string group;
  PartitionById partition;

  auto operator<=>(const ShareKey&) const = default;

  // What FindCoordinator is asked, and what is hashed to a partition of the state topic.
  std::string coordinator_key() const {
    return group + ':' + to_string(partition.topic_id) + ':' + std::to_string(partition.index);
  }
};

}  // namespace klamm::broker
