// Publishes what a real cluster's controllers have decided, whether a metadata log or ZooKeeper has it.
#pragma once

#include "check/brokers/replica_watch.h"
#include "protocol/events/controller.h"

namespace klamm::brokers {

// `by` is the node on which the decision became final.
class Decisions {
 public:
  Decisions(Watched& watched, ReplicaWatch& replicas) : watched_(watched), replicas_(replicas) {}

  void set_standing(const WatchedNode& by, NodeId broker, events::BrokerStanding standing);
  void register_controller(const WatchedNode& by, NodeId controller);
  void set_feature(const WatchedNode& by, std::string_view name, int16_t level);
  void add_topic(const WatchedNode& by, const std::string& name, protocol::Uuid id);
  void remove_topic(const WatchedNode& by, const std::string& name);
  void set_partition(const WatchedNode& by, const TopicPartition& partition, DecidedPartition state);
  // An empty topic stands for the brokers' defaults.
  void set_config(const WatchedNode& by, const std::string& topic, const StatedConfig& config);
  // The controllers begin again from nothing.
  void forget_all();

  // What clients ask of any node.
  void hear(const WatchedNode& node, const Exchange& exchange);

 private:
  // Each decision is published once, so any rising number will do.
  Offset next_offset() { return ++offset_; }

  Watched& watched_;
  ReplicaWatch& replicas_;
  Offset offset_ = 0;
  std::set<std::string> topics_asked_for_;
};

}  // namespace klamm::brokers
