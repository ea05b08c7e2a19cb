// How a follower brings its log back in line with the leader's.
#include <algorithm>

#include "broker/log/log_manager.h"
#include "broker/replication/replica_fetcher.h"
#include "broker/replication/truncation.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/offset_for_leader_epoch.h"

namespace klamm::broker {

using protocol::ListOffsetsRequest;
using protocol::OffsetForLeaderEpochRequest;
using protocol::Rule;
using protocol::events::TruncationReason;

void ReplicaFetcher::truncate_by_epoch(const std::vector<Followed*>& partitions) {
  OffsetForLeaderEpochRequest request{.replica_id = broker_.id()};
  for (const Followed* followed : partitions) {
    const std::string& topic = followed->partition->topic().name;
    if (request.topics.empty() || request.topics.back().topic != topic) request.topics.push_back({topic});
    request.topics.back().partitions.push_back(
        {followed->partition->index(), epoch_for_fencing(*followed), followed->log().latest_epoch()});
  }
  ++round_;
  const auto response = leader_.call(request, config_.socket_timeout);

  // The answers come in the order of the questions.
  std::vector<protocol::OffsetForLeaderEpochResponse::Partition> answers;
  if (response) {
    for (const auto& topic : response->topics)
      answers.insert(answers.end(), topic.partitions.begin(), topic.partitions.end());
  }
  answers.resize(partitions.size(), {.error_code = ErrorCode::network_exception});
  for (size_t next = 0; next < partitions.size(); ++next) {
    Followed& followed = *partitions[next];
    if (!is_current(followed)) continue;
    if (answers[next].error_code == ErrorCode::none) {
      reconcile(followed, {answers[next].leader_epoch, answers[next].end_offset});
    } else {
      on_error(followed, answers[next].error_code);
    }
  }
}

void ReplicaFetcher::reconcile(Followed& followed, EpochEnd leader) {
  KLAMM_ASSERT(followed.partition->role() == Partition::Role::follower);
  Log& log = followed.log();
  const Truncation truncation = find_truncation(log, leader);
  truncate(log, truncation.offset,
           truncation.is_guess ? TruncationReason::own_high_watermark : TruncationReason::diverging_epoch);
  if (!log.is_online()) return stop(followed);
  // With KIP-595 the next fetch asks the next question by itself.
  if (truncation.is_final || shared_rules_.has(Rule::truncate_on_fetch)) return resume(followed);
  hold(followed, State::truncating);
}

void ReplicaFetcher::return_to_range(Followed& followed) {
  const auto leader_end = leader_offset(followed, ListOffsetsRequest::latest);
  if (!leader_end) return;
  if (leader_end->offset < followed.log().log_end_offset()) {
    Log& log = followed.log();
    if (!broker_.has(Rule::follower_ahead_truncates) && !log.config().unclean_leader_election) {
      constexpr std::string_view reason = "the leader's log is shorter than its own";
      broker_.host.emit(protocol::events::BrokerHalted{broker_.host.intern(reason), log.name()});
      broker_.host.exit(reason);
    }
    truncate(log, leader_end->offset, TruncationReason::out_of_range);
  } else {
    const auto leader_start = leader_offset(followed, ListOffsetsRequest::earliest);
    if (!leader_start) return;
    // Otherwise the leader has grown past this log since it refused the fetch, and any difference stays unseen.
    if (leader_start->offset > followed.log().log_end_offset())
      followed.log().truncate_fully_and_start_at(leader_start->offset);
  }
  if (!followed.log().is_online()) return stop(followed);
  resume(followed);
}

// Gives nothing if the partition has to wait, or has changed meanwhile.
std::optional<TimestampedOffset> ReplicaFetcher::leader_offset(Followed& followed, int64_t timestamp) {
  const Partition& partition = *followed.partition;
  const ListOffsetsRequest request{
      .replica_id = broker_.id(),
      .topics = {{partition.topic().name, {{partition.index(), epoch_for_fencing(followed), timestamp}}}}};
  ++round_;
  const auto response = leader_.call(request, config_.socket_timeout);
  if (!is_current(followed)) return std::nullopt;
  protocol::ListOffsetsResponse::Partition answer{.error_code = ErrorCode::network_exception};
  if (response && !response->topics.empty() && !response->topics[0].partitions.empty()) {
    answer = response->topics[0].partitions[0];
  }
  if (answer.error_code == ErrorCode::none)
    return TimestampedOffset{answer.timestamp, answer.offset, answer.leader_epoch};
  on_error(followed, answer.error_code);
  return std::nullopt;
}

void ReplicaFetcher::truncate(Log& log, Offset offset, TruncationReason reason) {
  if (offset < log.log_end_offset())
    broker_.host.emit(protocol::events::FollowerTruncating{log.name(), offset, reason});
  // Even at the log end, this drops an epoch in which this broker led and wrote nothing.
  log.truncate_to(offset);
  if (Log* future = broker_.logs->future_of(log)) future->truncate_to(log.log_end_offset());
}

}  // namespace klamm::broker
