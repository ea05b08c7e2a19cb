// Publishes committed metadata records as events.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "broker/metadata/records.h"
#include "sim/host.h"

namespace klamm::broker {

class DecisionReporter {
 public:
  DecisionReporter(sim::Host& host, const std::string& cluster_id);

  sim::Name cluster() const { return cluster_; }
  // Learns of the topics that later batches refer to, and publishes nothing.
  void start_from(const sim::Bytes& snapshot);
  // Batches must come in order, from the start of the log or from that snapshot.
  void report(const sim::Bytes& batch);

 private:
  struct Topic {
    std::string text;
    sim::Name name = sim::Name::none;
    std::vector<sim::Name> partitions;
  };

  void report(Offset offset, const BrokerRecord& record);
  void report(Offset offset, const UnregisterBrokerRecord& record);
  void report(Offset offset, const FeatureLevelRecord& record);
  void report(Offset offset, const SupportedFeaturesRecord& record);
  void report(Offset offset, const TopicRecord& record);
  void report(Offset offset, const RemoveTopicRecord& record);
  void report(Offset offset, const PartitionRecord& record);
  void report(Offset offset, const ConfigRecord& record);
  Topic& topic_of(const PartitionRecord& record);
  sim::Name name_of(const Replicas& brokers);

  sim::Host& host_;
  const std::string& cluster_id_;
  sim::Name cluster_;
  std::map<Uuid, Topic> topics_;
  std::map<Replicas, sim::Name> broker_lists_;
};

}  // namespace klamm::broker
