// What OffsetCommit and TxnOffsetCommit share: single partitions are refused first, and the rest succeed or fail as
// one.
#pragma once

#include <vector>

#include "broker/groups/group_coordinator.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

template <class Response>
class CommitScreen {
 public:
  // `retention_ms` is the client's own wish, which only OffsetCommit 2 to 4 can state.
  explicit CommitScreen(Broker& broker, int64_t retention_ms = -1) : broker_(broker), retention_ms_(retention_ms) {}

  // `known` is null if there is no such topic. Returns the topic's part of the response.
  template <class Topic>
  typename Response::Topic& add(const Topic& topic, const TopicImage* known, ErrorCode unknown_topic_error) {
    auto& answered = response_.topics.emplace_back();
    answered.name = topic.name;
    answered.partitions.reserve(topic.partitions.size());
    for (const auto& partition : topic.partitions) {
      const ErrorCode error = known ? admit(*known, partition) : unknown_topic_error;
      answered.partitions.push_back({partition.partition_index, error});
    }
    return answered;
  }

  // Whether there is nothing to ask the coordinator about.
  bool names_no_known_partition() const { return !names_known_partition_; }
  std::vector<PartitionCommit> take_commits() { return std::move(commits_); }

  Response finish(ErrorCode outcome) {
    for (auto& topic : response_.topics) {
      for (auto& partition : topic.partitions) {
        ErrorCode& error = partition.error_code;
        const bool reached_group = error == ErrorCode::none || error == ErrorCode::offset_metadata_too_large;
        if (reached_group && outcome != ErrorCode::none) error = outcome;
      }
    }
    return std::move(response_);
  }

 private:
  template <class Partition>
  ErrorCode admit(const TopicImage& topic, const Partition& partition) {
    if (!topic.partition(partition.partition_index)) return ErrorCode::unknown_topic_or_partition;
    names_known_partition_ = true;
    const GroupConfig& config = broker_.groups->config();
    OffsetCommitValue value{partition.committed_offset, partition.committed_leader_epoch,
                            partition.committed_metadata.value_or(""), broker_.host.calendar_ms()};
    if (value.metadata.size() > config.max_metadata_bytes) return ErrorCode::offset_metadata_too_large;

    if (retention_ms_ >= 0) {
      value.expire_timestamp = value.commit_timestamp + sim::to_millis(sim::millis(retention_ms_));
    } else if (!broker_.has(protocol::Rule::offsets_age_from_empty_group) &&
               value.leader_epoch == protocol::no_leader_epoch) {
      // Before KIP-211 a record carries its own expiry, in a format that has no leader epoch.
      value.expire_timestamp = value.commit_timestamp + config.retention_ms;
    }
    commits_.push_back({{topic.name, partition.partition_index}, std::move(value)});
    return ErrorCode::none;
  }

  Broker& broker_;
  int64_t retention_ms_;
  Response response_;
  std::vector<PartitionCommit> commits_;
  bool names_known_partition_ = false;
};

}  // namespace klamm::broker
