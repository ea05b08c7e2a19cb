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
  // Batches must come in order, from the start of the log.
  void report(const sim::Bytes& batch);

 private:
  struct Topic {
    std::string text;
    sim::Name name = sim::Name::none;
    std::vector<sim::Name> partitions;
  };

  void report(Offset offset, const BrokerRecord& record);
  void report(Offset offset, const TopicRecord& record);
  void report(Offset offset, const RemoveTopicRecord& record);
  void report(Offset offset, const PartitionRecord& record);
  void report(Offset offset, const ConfigRecord& record);
  sim::Name name_of(const Replicas& brokers);

  sim::Host& host_;
  const std::string& cluster_id_;
  sim::Name cluster_;
  std::map<Uuid, Topic> topics_;
  std::map<Replicas, sim::Name> broker_lists_;
};

}  // namespace klamm::broker
