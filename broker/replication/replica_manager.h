// The replicas that this broker hosts: which it leads and which it follows, and the way to write to those it leads.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/broker.h"
#include "broker/log/types.h"
#include "broker/replication/replication_config.h"

namespace klamm::broker {

class AlterPartitionManager;
class DirectoryMover;
class Log;
class LogDirectory;
class MetadataImage;
class Partition;
class ReplicaFetcher;
struct KnownTopic;
struct MetadataDelta;
struct PartitionState;
struct TopicImage;

// The outcome of writing to a leader's log.
struct LeaderAppend {
  protocol::ErrorCode error = protocol::ErrorCode::none;
  Partition* partition = nullptr;
  protocol::LeaderEpoch leader_epoch = protocol::no_leader_epoch;
  protocol::Offset base_offset = protocol::no_offset;
  protocol::Offset end_offset = protocol::no_offset;  // one past the last record: the high watermark that commits it
  protocol::Timestamp log_append_time = protocol::no_timestamp;
  int32_t bad_record = -1;
};

// Hears what happens to the partitions of one topic on this broker. No call may block: note it and wake a fiber.
class TopicListener {
 public:
  virtual ~TopicListener() = default;
  // Called for every new leader epoch, so also while this broker already leads.
  virtual void on_elected(protocol::PartitionIndex partition, protocol::LeaderEpoch epoch) = 0;
  // It led, and now follows, or the replica is gone or offline.
  virtual void on_resigned(protocol::PartitionIndex partition) = 0;
  // Only while leading.
  virtual void on_high_watermark(protocol::PartitionIndex /*partition*/, protocol::Offset /*high_watermark*/) {}
  // A transaction marker has just been appended to the leader's log at `offset`. It may not be replicated yet.
  virtual void on_marker(protocol::PartitionIndex /*partition*/, protocol::ProducerId /*producer*/, bool /*commit*/,
                         protocol::Offset /*offset*/) {}
};

class ReplicaManager {
 public:
  // Follows the cluster's metadata from then on.
  explicit ReplicaManager(Broker& broker);
  ~ReplicaManager();

  const ReplicationConfig& config() const { return config_; }

  // One listener for a topic, set before the first metadata arrives.
  void listen(std::string_view topic, TopicListener& listener);

  // Appends a coordinator's batch to a partition that this broker leads, as acks=all would (NOT_ENOUGH_REPLICAS below
  // the minimum ISR), without waiting for followers. It can block on the disk, but offsets follow the order of calls.
  LeaderAppend append(std::string_view topic, protocol::PartitionIndex partition, const sim::Bytes& batch,
                      VerificationGuard guard = VerificationGuard::none);

  // Blocks until the ISR has the records. Returns the append's own error if it has one; else none,
  // NOT_ENOUGH_REPLICAS_AFTER_APPEND, NOT_LEADER_OR_FOLLOWER or REQUEST_TIMED_OUT. The records stay in the log.
  protocol::ErrorCode await_replication(const LeaderAppend& append, sim::Duration timeout);

  // Null unless this broker leads the partition. Do not keep the pointer across a blocking call.
  Log* leader_log(std::string_view topic, protocol::PartitionIndex partition) const;

  // Null if the cluster has none such, as far as this broker knows.
  const KnownTopic* topic(std::string_view name) const;
  const KnownTopic* topic(const protocol::Uuid& id) const;
  Partition* partition(std::string_view topic, protocol::PartitionIndex index) const;
  // The partition if this broker leads it, in that epoch if one is named; else null and the error to answer with.
  std::pair<Partition*, protocol::ErrorCode> find_led(std::string_view topic, protocol::PartitionIndex index,
                                                      protocol::LeaderEpoch epoch = protocol::no_leader_epoch) const;

  // KIP-113. For a replica that is not here yet, the directory is remembered and the answer is REPLICA_NOT_AVAILABLE.
  protocol::ErrorCode move_to_directory(const protocol::TopicPartition& partition, std::string_view path);
  // KIP-858: the ids under which the controller knows the directories that work.
  std::vector<protocol::Uuid> online_directories() const;

  // From now on, a follower that the controller takes out of the ISR stops fetching, so as not to rejoin it.
  void begin_controlled_shutdown() { shutting_down_ = true; }

 private:
  void apply(const MetadataImage& image, const MetadataDelta& delta);
  KnownTopic& learn_topic(const TopicImage& image);
  void configure(KnownTopic& topic, const TopicImage& image);
  void delete_topic(const protocol::Uuid& id);
  void apply(Partition& partition, const PartitionState& state);
  bool open_log(Partition& partition, const PartitionState& state);
  void remove_replica(Partition& partition);
  void follow(Partition& partition, const PartitionState& state);
  std::pair<protocol::NodeId, uint64_t> fetcher_key(const Partition& partition) const;
  void stop_fetching(const Partition& partition);

  protocol::Uuid id_of(const LogDirectory& directory) const;
  void report_directory(const Partition& partition);
  void take_offline(const LogDirectory& directory);
  void check_isrs();

  Broker& broker_;
  ReplicationConfig config_;
  protocol::Settings topic_defaults_;
  std::map<std::string, TopicListener*, std::less<>> listeners_;
  std::vector<std::unique_ptr<KnownTopic>> topics_;  // deleted ones too
  std::map<std::string_view, KnownTopic*> topics_by_name_;
  std::map<protocol::Uuid, KnownTopic*> topics_by_id_;
  bool shutting_down_ = false;
  // Held while roles change, which can wait for a fetcher's disk.
  sim::Mutex changing_roles_;
  sim::Timer isr_check_;
  std::unique_ptr<AlterPartitionManager> isr_changes_;
  std::map<std::pair<protocol::NodeId, uint64_t>, std::unique_ptr<ReplicaFetcher>> fetchers_;
  std::unique_ptr<DirectoryMover> mover_;
  std::vector<sim::Task> directory_failures_;
};

}  // namespace klamm::broker
