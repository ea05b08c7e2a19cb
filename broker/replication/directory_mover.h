// Moves replicas between this broker's log directories (KIP-113): a future log copies the current one, and takes its
// place on catching up.
#pragma once

#include <functional>
#include <vector>

#include "broker/replication/partition.h"

namespace klamm::broker {

class DirectoryMover {
 public:
  DirectoryMover(Broker& broker, const ReplicationConfig& config, std::function<void(Partition&)> on_moved);

  // Starts filling the partition's future log. The move ends by itself if either log goes.
  void add(Partition& partition);

 private:
  void run();
  // Returns whether the move is over.
  bool copy_some(Partition& partition);

  Broker& broker_;
  const ReplicationConfig& config_;
  std::function<void(Partition&)> on_moved_;
  std::vector<Partition*> moving_;
  sim::Task task_;
};

}  // namespace klamm::broker
