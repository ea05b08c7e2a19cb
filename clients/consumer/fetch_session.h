// What one broker remembers of a consumer's fetches, so that a request names only what has changed (KIP-227).
#pragma once

#include <vector>

#include "clients/consumer/subscriptions.h"
#include "protocol/messages/fetch.h"

namespace klamm::clients {

class FetchSession {
 public:
  // What the latest request asked of a partition.
  struct Entry {
    PartitionState* partition = nullptr;
    protocol::Offset offset = protocol::no_offset;
    protocol::LeaderEpoch leader_epoch = protocol::no_leader_epoch;
    uint64_t round = 0;
  };

  void want(PartitionState& partition) { wanted_.push_back(&partition); }
  bool wants_any() const { return !wanted_.empty(); }
  // Fills in the session and the partitions wanted since the last request. Returns whether topic ids can name them.
  bool prepare(protocol::FetchRequest& request, int32_t partition_max_bytes);
  // False if there is no session to end.
  bool prepare_end(protocol::FetchRequest& request);

  // False if the response is an error of the session, and holds no partitions.
  bool accept(const protocol::FetchResponse& response);
  // The next request names everything, and replaces the session.
  void start_over() { epoch_ = 0; }
  // Null if that was not asked for.
  const Entry* find(const protocol::FetchResponse::Topic& topic, protocol::PartitionIndex index) const;

 private:
  struct Topic {
    const TopicMetadata* metadata;
    protocol::Uuid id;
    std::vector<Entry> entries;  // by partition
  };

  Topic& topic_of(const PartitionState& partition);
  void forget_unwanted(protocol::FetchRequest& request);

  int32_t id_ = 0;
  int32_t epoch_ = 0;
  uint64_t round_ = 0;
  size_t size_ = 0;  // of the entries that name a partition
  std::vector<Topic> topics_;
  std::vector<PartitionState*> wanted_;
};

}  // namespace klamm::clients
