// What the controller decided. Every voter publishes these as it applies a COMMITTED metadata record, on replay too,
// so that a controller's death loses none; metadata_offset, the record's, lets observers drop the repeats.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// A voter won an election and has taken over. Published by that voter alone.
struct ControllerElected {
  sim::Name cluster;  // the cluster id
  std::int64_t node;
  std::int64_t epoch;
};

enum class BrokerStanding : std::int64_t { registered_fenced, unfenced, shutting_down, fenced };

struct BrokerStandingChanged {
  sim::Name cluster;
  std::int64_t metadata_offset;
  std::int64_t broker;
  BrokerStanding standing;  // registered_fenced: a new process registered
};

// Where a new leader came from. `none`: the leader is the same, or there is none.
enum class Election : std::int64_t { none, in_sync, eligible, last_known_leader, unclean };

// A partition was created (partition_epoch 0) or changed. Carries its whole state.
struct PartitionChanged {
  sim::Name cluster;
  std::int64_t metadata_offset;
  sim::Name topic;
  sim::Name partition;
  std::int64_t partition_epoch;
  std::int64_t leader;  // -1: none
  std::int64_t leader_epoch;
  Election election;
  BrokerSet replicas;
  BrokerSet isr;
  BrokerSet eligible;  // KIP-966
};

struct TopicDeleted {
  sim::Name cluster;
  std::int64_t metadata_offset;
  sim::Name topic;
};

// The active controller alone, as it decides to create a topic for a Metadata request.
struct TopicAutoCreated {
  sim::Name topic;
};

}  // namespace klamm::protocol::events
