// The broker settings that govern groups.
#pragma once

#include <cstddef>
#include <cstdint>

#include "broker/node.h"

namespace klamm::broker {

struct GroupConfig {
  explicit GroupConfig(const NodeConfig& node);

  int64_t min_session_timeout_ms;
  int64_t max_session_timeout_ms;
  size_t max_size;
  sim::Duration initial_rebalance_delay;
  size_t max_metadata_bytes;
  int64_t retention_ms;
  sim::Duration retention_check_interval;
  sim::Duration commit_timeout;
  int32_t topic_partitions;

  // KIP-848: the broker sets these, where a classic member chooses its own.
  struct ConsumerProtocol {
    sim::Duration session_timeout;
    int32_t heartbeat_interval_ms;
    int64_t assignment_interval_ms;
    size_t max_size;
    std::vector<std::string> assignors;
    int64_t pattern_refresh_interval_ms;
    bool is_listed;  // in group.coordinator.rebalance.protocols
    // group.consumer.migration.policy, for a group that has members
    bool may_upgrade;
    bool may_downgrade;
  } consumer;
};

}  // namespace klamm::broker
