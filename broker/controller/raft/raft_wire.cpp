#include "broker/controller/raft/raft_wire.h"

namespace klamm::broker::raft {
namespace {

using protocol::ErrorCode;

constexpr protocol::Uuid metadata_topic_id{0, 1};

ErrorCode fetch_error(const FetchAsk& ask, const FetchAnswer& answer) {
  if (answer.served) return ErrorCode::none;
  if (ask.epoch < answer.view.epoch) return ErrorCode::fenced_leader_epoch;
  return ask.epoch > answer.view.epoch ? ErrorCode::unknown_leader_epoch : ErrorCode::not_leader_or_follower;
}

sim::Bytes join(const std::vector<Batch>& batches) {
  if (batches.size() == 1) return batches[0].bytes;
  sim::ByteBuffer buffer;
  for (const Batch& batch : batches) buffer.append(batch.bytes.span());
  return buffer.freeze();
}

}  // namespace

protocol::VoteRequest to_request(const VoteAsk& ask, const std::string& cluster_id) {
  protocol::VoteRequest request;
  request.cluster_id = cluster_id;
  auto& partition = add_partition(request);
  partition.replica_id = ask.candidate;
  partition.replica_epoch = ask.epoch;
  partition.last_offset_epoch = ask.log_end.epoch;
  partition.last_offset = ask.log_end.offset;
  partition.pre_vote = ask.pre_vote;
  return request;
}

std::optional<VoteAsk> to_ask(const protocol::VoteRequest& request) {
  const auto* partition = only_partition(request.topics);
  if (!partition) return std::nullopt;
  return VoteAsk{partition->replica_id,
                 partition->replica_epoch,
                 {partition->last_offset_epoch, partition->last_offset},
                 partition->pre_vote};
}

protocol::VoteResponse to_response(const VoteAnswer& answer) {
  protocol::VoteResponse response;
  auto& partition = add_partition(response);
  partition.leader_epoch = answer.view.epoch;
  partition.leader_id = answer.view.leader;
  partition.vote_granted = answer.granted;
  return response;
}

std::optional<VoteAnswer> to_answer(const protocol::VoteResponse& response) {
  const auto* partition = only_partition(response.topics);
  if (!partition || partition->error_code != ErrorCode::none) return std::nullopt;
  return VoteAnswer{{partition->leader_epoch, partition->leader_id}, partition->vote_granted};
}

protocol::FetchRequest to_request(const FetchAsk& ask, sim::Duration max_wait) {
  protocol::FetchRequest request;
  request.replica_state.replica_id = ask.replica;
  request.max_wait_ms = static_cast<int32_t>(sim::to_millis(max_wait));
  auto& topic = request.topics.emplace_back();
  topic.topic_id = metadata_topic_id;
  auto& partition = topic.partitions.emplace_back();
  partition.current_leader_epoch = ask.epoch;
  partition.last_fetched_epoch = ask.log_end.epoch;
  partition.fetch_offset = ask.log_end.offset;
  return request;
}

std::optional<FetchAsk> to_ask(const protocol::FetchRequest& request) {
  const auto* partition = only_partition(request.topics);
  if (!partition || request.topics[0].topic_id != metadata_topic_id) return std::nullopt;
  return FetchAsk{request.replica_state.replica_id,
                  partition->current_leader_epoch,
                  {partition->last_fetched_epoch, partition->fetch_offset}};
}

protocol::FetchResponse to_response(const FetchAsk& ask, const FetchAnswer& answer) {
  protocol::FetchResponse response;
  auto& topic = response.responses.emplace_back();
  topic.topic_id = metadata_topic_id;
  auto& partition = topic.partitions.emplace_back();
  partition.error_code = fetch_error(ask, answer);
  partition.current_leader = {answer.view.leader, answer.view.epoch};
  partition.high_watermark = answer.high_watermark;
  if (answer.diverging) partition.diverging_epoch = {answer.diverging->epoch, answer.diverging->offset};
  if (answer.snapshot) partition.snapshot_id = {answer.snapshot->offset, answer.snapshot->epoch};
  partition.records = join(answer.batches);
  return response;
}

std::optional<FetchAnswer> to_answer(const protocol::FetchResponse& response) {
  const auto* partition = only_partition(response.responses);
  if (!partition) return std::nullopt;
  FetchAnswer answer;
  answer.view = {partition->current_leader.leader_epoch, partition->current_leader.leader_id};
  answer.served = partition->error_code == ErrorCode::none;
  answer.high_watermark = partition->high_watermark;
  if (partition->diverging_epoch.epoch >= 0) {
    answer.diverging = LogPosition{partition->diverging_epoch.epoch, partition->diverging_epoch.end_offset};
  }
  if (partition->snapshot_id.epoch >= 0) {
    answer.snapshot = LogPosition{partition->snapshot_id.epoch, partition->snapshot_id.end_offset};
  }
  answer.batches = split_batches(partition->records);
  return answer;
}

protocol::FetchSnapshotRequest to_request(const FetchAsk& ask, LogPosition snapshot_id) {
  protocol::FetchSnapshotRequest request{.replica_id = ask.replica};
  auto& topic = request.topics.emplace_back();
  topic.name = metadata_topic;
  topic.partitions.push_back(
      {.current_leader_epoch = ask.epoch, .snapshot_id = {snapshot_id.offset, snapshot_id.epoch}});
  return request;
}

protocol::FetchSnapshotResponse answer_fetch_snapshot(const Consensus& node,
                                                      const protocol::FetchSnapshotRequest& request) {
  const auto* asked = only_partition(request.topics);
  if (!asked) return {.error_code = ErrorCode::invalid_request};
  protocol::FetchSnapshotResponse response;
  auto& topic = response.topics.emplace_back();
  topic.name = metadata_topic;
  auto& partition = topic.partitions.emplace_back();
  partition.current_leader = {node.view().leader, node.view().epoch};
  partition.snapshot_id = {asked->snapshot_id.end_offset, asked->snapshot_id.epoch};
  const FetchAsk ask{request.replica_id, asked->current_leader_epoch, {}};
  const Snapshot& snapshot = node.log().snapshot();
  if (!node.serves(ask)) {
    partition.error_code = fetch_error(ask, {.view = node.view()});
  } else if (snapshot.end != LogPosition{asked->snapshot_id.epoch, asked->snapshot_id.end_offset}) {
    partition.error_code = ErrorCode::snapshot_not_found;
  } else {
    partition.size = static_cast<int64_t>(snapshot.bytes.size());
    partition.unaligned_records = snapshot.bytes;
  }
  return response;
}

std::optional<Snapshot> to_snapshot(const protocol::FetchSnapshotResponse& response) {
  const auto* partition = only_partition(response.topics);
  if (!partition || partition->error_code != ErrorCode::none) return std::nullopt;
  return Snapshot{{partition->snapshot_id.epoch, partition->snapshot_id.end_offset}, partition->unaligned_records};
}

}  // namespace klamm::broker::raft
