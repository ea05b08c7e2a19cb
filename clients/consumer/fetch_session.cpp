#include "clients/consumer/fetch_session.h"

#include <algorithm>

#include "clients/consumer/by_topic.h"

namespace klamm::clients {

using protocol::ErrorCode;
using protocol::FetchRequest;

FetchSession::Topic& FetchSession::topic_of(const PartitionState& partition) {
  for (Topic& topic : topics_) {
    if (topic.metadata == partition.topic) return topic;
  }
  return topics_.emplace_back(Topic{partition.topic, partition.topic->id, {}});
}

bool FetchSession::prepare(FetchRequest& request, int32_t partition_max_bytes) {
  const auto has_new_id = [](const Topic& topic) { return topic.id != topic.metadata->id; };
  if (std::any_of(topics_.begin(), topics_.end(), has_new_id)) start_over();
  if (epoch_ == 0) {
    topics_.clear();
    size_ = 0;
  }
  request.session_id = id_;
  request.session_epoch = epoch_;
  ++round_;

  for (PartitionState* partition : wanted_) {
    Topic& topic = topic_of(*partition);
    const protocol::PartitionIndex index = partition->id.partition;
    if (topic.entries.size() <= static_cast<size_t>(index)) topic.entries.resize(index + 1);
    Entry& entry = topic.entries[index];
    const bool known = entry.partition != nullptr && entry.offset == partition->position.offset &&
                       entry.leader_epoch == partition->leader.epoch;
    if (entry.partition == nullptr) ++size_;
    entry = {partition, partition->position.offset, partition->leader.epoch, round_};
    if (known) continue;
    FetchRequest::Topic& named = topic_entry(request.topics, &FetchRequest::Topic::topic, partition->id.topic);
    named.topic_id = topic.id;
    named.partitions.push_back({.partition = index,
                                .current_leader_epoch = entry.leader_epoch,
                                .fetch_offset = entry.offset,
                                .partition_max_bytes = partition_max_bytes});
  }
  if (size_ > wanted_.size()) forget_unwanted(request);
  size_ = wanted_.size();
  wanted_.clear();
  return std::none_of(topics_.begin(), topics_.end(), [](const Topic& topic) { return topic.id.is_zero(); });
}

void FetchSession::forget_unwanted(FetchRequest& request) {
  for (Topic& topic : topics_) {
    for (Entry& entry : topic.entries) {
      if (entry.partition == nullptr || entry.round == round_) continue;
      auto& named =
          topic_entry(request.forgotten_topics_data, &FetchRequest::ForgottenTopic::topic, topic.metadata->name);
      named.topic_id = topic.id;
      named.partitions.push_back(entry.partition->id.partition);
      entry = {};
    }
  }
}

bool FetchSession::prepare_end(FetchRequest& request) {
  request.session_id = std::exchange(id_, 0);
  request.session_epoch = -1;
  start_over();
  return request.session_id != 0;
}

bool FetchSession::accept(const protocol::FetchResponse& response) {
  if (response.error_code != ErrorCode::none) {
    if (response.error_code == ErrorCode::fetch_session_id_not_found) id_ = 0;
    start_over();
    return false;
  }
  id_ = response.session_id;
  epoch_ = id_ == 0 ? 0 : epoch_ % INT32_MAX + 1;
  return true;
}

const FetchSession::Entry* FetchSession::find(const protocol::FetchResponse::Topic& topic,
                                              protocol::PartitionIndex index) const {
  for (const Topic& known : topics_) {
    if (topic.topic.empty() ? known.id != topic.topic_id : known.metadata->name != topic.topic) continue;
    if (static_cast<size_t>(index) >= known.entries.size() || known.entries[index].partition == nullptr) break;
    return &known.entries[index];
  }
  return nullptr;
}

}  // namespace klamm::clients
