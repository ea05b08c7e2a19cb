// Tells the controller which log directory holds each replica (KIP-858), so that it knows what a failed one takes
// along.
#pragma once

#include <map>
#include <utility>

#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

class DirectoryReporter {
 public:
  DirectoryReporter(sim::Host& host, const NodeConfig& config, ClusterLink& link)
      : host_(host), config_(config), link_(link) {}

  void assign(const Uuid& topic_id, PartitionIndex partition, const Uuid& directory);

 private:
  using Assignments = std::map<std::pair<Uuid, PartitionIndex>, Uuid>;

  void send_assignments();

  sim::Host& host_;
  const NodeConfig& config_;
  ClusterLink& link_;
  Assignments unsent_;
  sim::Task task_;
};

}  // namespace klamm::broker
