// Kafka's admin client. Each call blocks, retries for a minute, and throws KafkaError if it fails.
#pragma once

#include <memory>
#include <vector>

#include "klamm/host.h"

namespace klamm {

// By broker id: 2 is broker-2.
struct PartitionInfo {
  int32_t leader = -1;
  std::vector<int32_t> replicas;
  std::vector<int32_t> isr;
};

class Admin {
 public:
  // The cluster's name is needed only where there are several.
  explicit Admin(Host& host, const std::string& cluster = "");
  ~Admin();

  void create_topic(const std::string& topic, const TopicOptions& options = {});
  void delete_topic(const std::string& topic);
  void add_partitions(const std::string& topic, int32_t total);
  std::vector<PartitionInfo> describe_topic(const std::string& topic);

  Config topic_config(const std::string& topic);
  void alter_topic_config(const std::string& topic, const Config& changes);
  // From Kafka 4.0. The group need not exist.
  Config group_config(const std::string& group);
  void alter_group_config(const std::string& group, const Config& changes);

  // Starts the move; the brokers carry it out afterwards.
  void reassign(const TopicPartition& partition, const std::vector<int32_t>& replicas);
  void elect_preferred(const TopicPartition& partition);
  void delete_records(const TopicPartition& partition, int64_t before);
  // The coordinator refuses this while the group has members.
  void set_group_offset(const std::string& group, const TopicPartition& partition, int64_t offset);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace klamm
