// A follower that needs what its leader now has only in the object store, after TierStateMachine. It takes the epochs
// and producers from there, and copies just the leader's local log. Meanwhile this fetcher's other partitions wait.
#include "broker/remote/remote_log_manager.h"
#include "broker/replication/replica_fetcher.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/offset_for_leader_epoch.h"

namespace klamm::broker {

void ReplicaFetcher::restart_from_store(Followed& followed) {
  // After any failure it asks the leader again, whose log may have moved on.
  followed.state = State::fetching;
  const auto local_start = leader_offset(followed, protocol::ListOffsetsRequest::earliest_local);
  if (!local_start) return;
  const std::optional<LeaderEpoch> epoch =
      leader_epoch_before(followed, local_start->offset, local_start->leader_epoch);
  if (!epoch) return;
  RemoteLog* remote = broker_.remote ? broker_.remote->remote_log(*followed.partition) : nullptr;
  const std::optional<LogState> state = remote ? remote->state_after(local_start->offset - 1, *epoch) : std::nullopt;
  if (!is_current(followed)) return;
  if (!state || !followed.log().config().is_tiered) return on_error(followed, ErrorCode::unknown_server_error);
  followed.log().restart_from(*state, followed.leader_log_start);
  if (!followed.log().is_online()) return stop(followed);
  resume(followed);
}

// The epoch of the record before the offset, which is in that epoch. Gives nothing as `leader_offset` does.
std::optional<LeaderEpoch> ReplicaFetcher::leader_epoch_before(Followed& followed, Offset offset, LeaderEpoch epoch) {
  if (epoch <= 0) return epoch;
  const Partition& partition = *followed.partition;
  const protocol::OffsetForLeaderEpochRequest request{
      .replica_id = broker_.id(),
      .topics = {{partition.topic().name, {{partition.index(), epoch_for_fencing(followed), epoch - 1}}}}};
  const auto response = leader_.call(request, config_.socket_timeout);
  if (!is_current(followed)) return std::nullopt;
  protocol::OffsetForLeaderEpochResponse::Partition answer{.error_code = ErrorCode::network_exception};
  if (response && !response->topics.empty() && !response->topics[0].partitions.empty())
    answer = response->topics[0].partitions[0];
  if (answer.error_code == ErrorCode::none) return answer.end_offset >= offset ? answer.leader_epoch : epoch;
  on_error(followed, answer.error_code);
  return std::nullopt;
}

}  // namespace klamm::broker
