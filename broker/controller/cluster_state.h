// What the active controller decides on and with. Its image runs ahead of the commit: each record is applied as it is
// written, and all that one request writes becomes one batch, which is committed whole or not at all.
#pragma once

#include <optional>
#include <string>

#include "broker/controller/partition_change.h"
#include "broker/controller/raft/raft_log.h"
#include "broker/metadata/image.h"
#include "broker/node.h"
#include "protocol/errors.h"
#include "protocol/records/batch_builder.h"

namespace klamm::broker {

// Why one part of a request is refused.
struct Refusal {
  protocol::ErrorCode code = protocol::ErrorCode::none;
  std::string message;

  template <class Result>
  void write_to(Result& result) const {
    result.error_code = code;
    result.error_message = message;
  }
};

Refusal unknown_topic(std::string_view topic);
Refusal unknown_partition(std::string_view topic, PartitionIndex index);

// Nothing here blocks.
class ClusterState {
 public:
  // Replays the snapshot and all after it: a leader's log is committed as soon as anything of its own epoch is.
  ClusterState(sim::Host& host, const NodeConfig& config, const raft::RaftLog& log);

  sim::Host& host() const { return host_; }
  const NodeConfig& config() const { return config_; }
  bool has(protocol::Rule rule) const { return rules_.has(rule); }
  const MetadataImage& image() const { return image_; }

  // Where the next record will be.
  Offset next_offset() const { return next_offset_; }
  void write(MetadataRecord record);
  // After FeatureLevelRecords, once all of them are written.
  void follow_features() { protocol::follow_levels(rules_, image_.features()); }
  // The batch of what was written since the last call, if anything was.
  std::optional<sim::Bytes> take_batch();

  // How a topic's partitions elect when a broker comes or goes.
  ElectionPolicy policy_for(const TopicImage& topic) const;
  // Writes the partition's next state, if it differs. Only active brokers with the replica's directory online can lead.
  bool update(const TopicImage& topic, PartitionIndex index, PartitionState wanted, ElectionPolicy policy);
  bool can_lead(const PartitionState& partition, NodeId broker) const;
  // Whether a request comes from the broker's current registration.
  bool is_current(NodeId broker, BrokerEpoch epoch) const;
  // Names the directory of each new replica whose broker has only one.
  void fill_directories(PartitionState& partition) const;

 private:
  const std::string* dynamic_setting(const TopicImage& topic, std::string_view name) const;

  sim::Host& host_;
  const NodeConfig& config_;
  MetadataImage image_;
  protocol::Rules rules_;  // at the feature levels of the image
  raft::Epoch epoch_;
  Offset next_offset_;
  std::optional<protocol::BatchBuilder> batch_;
  sim::ByteBuffer value_;
};

}  // namespace klamm::broker
