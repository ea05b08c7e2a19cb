// The admin client. Each call blocks, retries what can be retried for a minute, and throws ClientError if it fails.
//
// It speaks the newest version of each request to brokers of every release, standing in for the tools that wrote to
// ZooKeeper before those requests existed.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clients/common/client_error.h"
#include "protocol/security/acl.h"
#include "protocol/types.h"
#include "sim/socket.h"

namespace klamm::protocol {
class Rules;
}

namespace klamm::clients {

class AdminSession;

using Replicas = std::vector<protocol::NodeId>;

struct NewTopic {
  std::string name;
  std::optional<int32_t> partitions{};  // none: the broker's default
  std::optional<int32_t> replicas{};
  std::vector<Replicas> assignment{};  // by partition, in place of those two
  std::map<std::string, std::string> config{};
};

struct PartitionDescription {
  protocol::NodeId leader;
  Replicas replicas;
  Replicas isr;
};

struct TopicDescription {
  protocol::Uuid id;
  std::vector<PartitionDescription> partitions;
};

using GroupOffsets = std::map<protocol::TopicPartition, protocol::Offset>;

// A value of none removes the setting.
using ConfigChanges = std::map<std::string, std::optional<std::string>>;

struct FeatureUpdate {
  std::string name;
  int16_t level = 0;
  bool is_downgrade = false;
};

class Admin {
 public:
  // Times for `list_offset` that stand for the two ends of a log.
  static constexpr protocol::Timestamp latest = -1;
  static constexpr protocol::Timestamp earliest = -2;

  // With rules, which must outlive it, it asks each broker which versions to speak. Klamm's own take the newest.
  Admin(sim::Host& host, std::vector<sim::Address> bootstrap, const protocol::Rules* rules = nullptr);
  ~Admin();

  void create_topics(const std::vector<NewTopic>& topics);
  void delete_topic(const std::string& topic);
  void add_partitions(const std::string& topic, int32_t total);
  TopicDescription describe_topic(const std::string& topic);

  void alter_group_config(const std::string& group, const ConfigChanges& changes);
  void alter_topic_config(const std::string& topic, const ConfigChanges& changes);
  // The default of every broker.
  void alter_cluster_config(const ConfigChanges& changes);
  std::map<std::string, std::string> describe_topic_config(const std::string& topic);
  std::map<std::string, std::string> describe_group_config(const std::string& group);

  // All of them or none.
  void update_features(const std::vector<FeatureUpdate>& updates);

  void create_acls(const std::vector<protocol::Acl>& acls);

  // Starts the move; the brokers carry it out afterwards.
  void reassign(const protocol::TopicPartition& partition, const Replicas& replicas);
  void move_to_directory(const protocol::TopicPartition& partition, protocol::NodeId broker, const std::string& path);
  // With no partitions, for all. One whose preferred replica is not in sync keeps its leader.
  void elect_preferred(const std::vector<protocol::TopicPartition>& partitions);

  // The first offset with that timestamp or a later one; -1 if there is none.
  protocol::Offset list_offset(const protocol::TopicPartition& partition, protocol::Timestamp time);
  // With no offset, up to the high watermark.
  void delete_records(const protocol::TopicPartition& partition, std::optional<protocol::Offset> before);

  // Those of consumers, and those that only hold offsets.
  std::vector<std::string> list_groups();
  // Of those partitions in which it has committed.
  GroupOffsets group_offsets(const std::string& group, const std::vector<protocol::TopicPartition>& partitions);
  // The coordinator refuses this while the group has members.
  void set_group_offsets(const std::string& group, const GroupOffsets& offsets);

 private:
  std::map<std::string, std::string> describe_config(int8_t resource_type, const std::string& name);
  void alter_config(int8_t resource_type, const std::string& name, const ConfigChanges& changes);

  std::unique_ptr<AdminSession> session_;
};

}  // namespace klamm::clients
