// What the controller decided. The active controller publishes these as their records are COMMITTED, before any broker
// sees them. Each new one repeats those since its snapshot, so that none is lost; metadata_offset lets observers drop
// repeats.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// A voter won an election and has taken over. Published by that voter alone.
struct ControllerElected {
  static constexpr sim::EventType type{"controller_elected", "cluster:name node epoch"};
  sim::Name cluster;  // the cluster id
  int64_t node;
  WideEpoch epoch;
};

// One batch of the metadata log. Published before the events of its records.
struct MetadataCommitted {
  static constexpr sim::EventType type{"metadata_committed", "cluster:name base_offset end_offset epoch"};
  sim::Name cluster;
  Offset base_offset;
  Offset end_offset;
  WideEpoch epoch;  // of the controller that wrote it
};

enum class Stated : int64_t { unset, off, on };

// unclean.leader.election.enable was stated for a topic, or as the brokers' default.
struct UncleanElectionSet {
  static constexpr sim::EventType type{"unclean_election_set",
                                       "cluster:name metadata_offset topic:name value:unset|off|on"};
  sim::Name cluster;
  Offset metadata_offset;
  sim::Name topic;  // empty for the default
  Stated value;
};

// A feature was given a level, as the cluster was formatted or since.
struct FeatureLevelSet {
  static constexpr sim::EventType type{"feature_level_set", "cluster:name metadata_offset feature:name level"};
  sim::Name cluster;
  Offset metadata_offset;
  sim::Name feature;
  int64_t level;
};

// A controller has told the active one which levels it supports (KIP-919).
struct ControllerRegistered {
  static constexpr sim::EventType type{"controller_registered", "cluster:name metadata_offset node"};
  sim::Name cluster;
  Offset metadata_offset;
  int64_t node;
};

// An operator asks for an unclean election of a partition that has no leader. Published before it is decided.
struct UncleanElectionAsked {
  static constexpr sim::EventType type{"unclean_election_asked", "partition:name"};
  sim::Name partition;
};

enum class BrokerStanding : int64_t { registered_fenced, unfenced, shutting_down, fenced };

struct BrokerStandingChanged {
  static constexpr sim::EventType type{
      "broker_standing_changed",
      "cluster:name metadata_offset broker standing:registered_fenced|unfenced|shutting_down|fenced"};
  sim::Name cluster;
  Offset metadata_offset;
  int64_t broker;
  BrokerStanding standing;  // registered_fenced: a new process registered
};

// Where a new leader came from. `none`: the leader is the same, or there is none.
enum class Election : int64_t { none, in_sync, eligible, last_known_leader, unclean };

// A partition was created (partition_epoch 0) or changed. Carries its whole state.
struct PartitionChanged {
  static constexpr sim::EventType type{
      "partition_changed",
      "cluster:name metadata_offset topic:name partition:name partition_epoch leader leader_epoch "
      "election:none|in_sync|eligible|last_known_leader|unclean replicas:name isr:name eligible:name topic_id"};
  sim::Name cluster;
  Offset metadata_offset;
  sim::Name topic;
  sim::Name partition;
  int64_t partition_epoch;
  int64_t leader;  // -1: none
  WideEpoch leader_epoch;
  Election election;
  sim::Name replicas;  // each a broker_list()
  sim::Name isr;
  sim::Name eligible;  // KIP-966
  int64_t topic_id;    // its lower half
};

struct TopicDeleted {
  static constexpr sim::EventType type{"topic_deleted", "cluster:name metadata_offset topic:name"};
  sim::Name cluster;
  Offset metadata_offset;
  sim::Name topic;
};

// The broker that asked for a topic because of a Metadata request, once the controller has created it.
struct TopicAutoCreated {
  static constexpr sim::EventType type{"topic_auto_created", "topic:name"};
  sim::Name topic;
};

}  // namespace klamm::protocol::events
