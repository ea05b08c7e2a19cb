// Hands out producer ids from blocks that the controller gives to this broker alone (KIP-730).
#pragma once

#include <optional>

#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

class ProducerIdPool {
 public:
  ProducerIdPool(sim::Host& host, const NodeConfig& config, ClusterLink& link)
      : host_(host), config_(config), link_(link), block_arrived_(host) {}

  // None if no block comes in time.
  std::optional<protocol::ProducerId> next();

 private:
  void fetch_block();

  sim::Host& host_;
  const NodeConfig& config_;
  ClusterLink& link_;
  int64_t next_ = 0;
  int64_t end_ = 0;
  sim::Signal block_arrived_;
  sim::Task task_;
};

}  // namespace klamm::broker
