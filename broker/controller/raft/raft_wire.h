// Raft's questions and answers as Kafka's messages, for voters and for brokers that observe.
#pragma once

#include <optional>
#include <string>

#include "broker/controller/raft/consensus.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/fetch_snapshot.h"
#include "protocol/messages/vote.h"
#include "sim/time.h"

namespace klamm::broker::raft {

inline constexpr std::string_view metadata_topic = "__cluster_metadata";

// The one partition that a quorum message is about; null if it names none.
template <class Topic>
auto only_partition(const std::vector<Topic>& topics) -> decltype(&topics[0].partitions[0]) {
  return topics.empty() || topics[0].partitions.empty() ? nullptr : &topics[0].partitions[0];
}

// Adds that partition to a Vote, BeginQuorumEpoch or EndQuorumEpoch message.
template <class Message>
auto& add_partition(Message& message) {
  auto& topic = message.topics.emplace_back();
  topic.topic_name = metadata_topic;
  return topic.partitions.emplace_back();
}

protocol::VoteRequest to_request(const VoteAsk& ask, const std::string& cluster_id);
std::optional<VoteAsk> to_ask(const protocol::VoteRequest& request);
protocol::VoteResponse to_response(const VoteAnswer& answer);
std::optional<VoteAnswer> to_answer(const protocol::VoteResponse& response);

protocol::FetchRequest to_request(const FetchAsk& ask, sim::Duration max_wait);
std::optional<FetchAsk> to_ask(const protocol::FetchRequest& request);
protocol::FetchResponse to_response(const FetchAsk& ask, const FetchAnswer& answer);
std::optional<FetchAnswer> to_answer(const protocol::FetchResponse& response);

// A snapshot travels in one piece.
protocol::FetchSnapshotRequest to_request(const FetchAsk& ask, LogPosition snapshot_id);
protocol::FetchSnapshotResponse answer_fetch_snapshot(const Consensus& node,
                                                      const protocol::FetchSnapshotRequest& request);
std::optional<Snapshot> to_snapshot(const protocol::FetchSnapshotResponse& response);

}  // namespace klamm::broker::raft
