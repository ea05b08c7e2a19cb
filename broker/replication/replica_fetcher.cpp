// The fetch loop. What a follower does when its log disagrees with the leader's is in replica_fetcher_truncation.cpp.
#include "broker/replication/replica_fetcher.h"

#include <algorithm>
#include <mutex>

#include "broker/metadata/cluster_link.h"
#include "broker/metadata/node_features.h"
#include "protocol/records/batch.h"

namespace klamm::broker {
namespace {

protocol::ConnectionOptions fetcher_connection(const ReplicationConfig& config) {
  protocol::ConnectionOptions options{.client_id = "replica-fetcher"};
  // -1 leaves it to the operating system.
  if (config.receive_buffer_bytes > 0) options.receive_buffer_bytes = config.receive_buffer_bytes;
  return options;
}

}  // namespace

using protocol::FetchResponse;
using protocol::no_leader_epoch;
using protocol::Rule;

ReplicaFetcher::ReplicaFetcher(Broker& broker, const ReplicationConfig& config, const BrokerRegistration& leader)
    : broker_(broker),
      config_(config),
      leader_id_(leader.id),
      shared_rules_(broker.config.rules),
      leader_(broker.host, {leader.host, leader.port}, fetcher_connection(config)),
      writing_(broker.host),
      added_(broker.host) {
  request_.replica_state.replica_id = broker.id();
  request_.max_wait_ms = static_cast<int32_t>(sim::to_millis(config.fetch_wait));
  request_.min_bytes = config.fetch_min_bytes;
  request_.max_bytes = config.fetch_response_max_bytes;
  task_ = broker.host.spawn([this] { run(); });
}

void ReplicaFetcher::add(Partition& partition, bool checks_divergence) {
  Followed& followed = followed_[{partition.topic().id, partition.index()}];
  KLAMM_ASSERT(followed.state == State::stopped);
  followed.partition = &partition;
  followed.changed_in = round_;
  ++followed_count_;
  added_.notify();
  shared_rules_ = rules_shared_with(leader_id_, broker_.cluster->image(), broker_.config);

  Log& log = followed.log();
  if (checks_divergence) {
    if (!shared_rules_.has(Rule::truncate_by_leader_epoch) || log.latest_epoch() == no_leader_epoch) {
      truncate(log, log.high_watermark(), protocol::events::TruncationReason::own_high_watermark);
    } else if (!shared_rules_.has(Rule::truncate_on_fetch)) {
      hold(followed, State::truncating);
      return;
    }
  }
  resume(followed);
}

void ReplicaFetcher::remove(const Partition& partition) {
  const std::lock_guard lock{writing_};
  if (Followed* followed = find(partition.topic().id, partition.index())) stop(*followed);
}

void ReplicaFetcher::disconnect_if_unused() {
  if (followed_count_ > 0) return;
  leader_.close();
  session_.restart();
}

ReplicaFetcher::Followed* ReplicaFetcher::find(const Uuid& topic_id, PartitionIndex index) {
  const auto found = followed_.find({topic_id, index});
  return found == followed_.end() || found->second.state == State::stopped ? nullptr : &found->second;
}

LeaderEpoch ReplicaFetcher::epoch_for_fencing(const Followed& followed) const {
  return shared_rules_.has(Rule::fetch_fenced_by_leader_epoch) ? followed.partition->leader_epoch() : no_leader_epoch;
}

void ReplicaFetcher::resume(Followed& followed) {
  KLAMM_ASSERT(followed.partition->role() == Partition::Role::follower);
  const Log& log = followed.log();
  if (std::exchange(followed.is_held, false)) std::erase(held_, &followed);
  followed.state = State::fetching;
  followed.sent_log_start = log.log_start_offset();
  session_.put(followed.partition->topic().id,
               {.partition = followed.partition->index(),
                .current_leader_epoch = epoch_for_fencing(followed),
                .fetch_offset = log.log_end_offset(),
                .last_fetched_epoch = shared_rules_.has(Rule::truncate_on_fetch) ? log.latest_epoch() : no_leader_epoch,
                .log_start_offset = followed.sent_log_start,
                .partition_max_bytes = config_.fetch_partition_max_bytes});
}

void ReplicaFetcher::hold(Followed& followed, State state, sim::Duration delay) {
  if (!std::exchange(followed.is_held, true)) held_.push_back(&followed);
  followed.state = state;
  followed.held_until = broker_.host.pulse_now() + delay;
  followed.changed_in = round_;
  session_.remove(followed.partition->topic().id, followed.partition->index());
}

void ReplicaFetcher::stop(Followed& followed) {
  KLAMM_ASSERT(followed.state != State::stopped && followed_count_ > 0);
  if (std::exchange(followed.is_held, false)) std::erase(held_, &followed);
  followed.state = State::stopped;
  followed.changed_in = round_;
  --followed_count_;
  session_.remove(followed.partition->topic().id, followed.partition->index());
}

void ReplicaFetcher::on_error(Followed& followed, ErrorCode error) {
  if (error == ErrorCode::fenced_leader_epoch) {
    // Only the metadata of a newer epoch can help, and that adds the partition again.
    stop(followed);
  } else {
    // Even with no backoff set, time has to pass between attempts.
    hold(followed, followed.state, std::max<sim::Duration>(config_.fetch_backoff, 1ms));
  }
}

void ReplicaFetcher::run() {
  while (true) {
    const bool served = !held_.empty() && serve_held();
    if (!session_.empty()) {
      fetch();
    } else if (held_.empty()) {
      added_.wait();
    } else if (!served) {
      const auto sooner = [](const Followed* left, const Followed* right) {
        return left->held_until < right->held_until;
      };
      const sim::PulseInstant first = (*std::min_element(held_.begin(), held_.end(), sooner))->held_until;
      added_.wait_for(first - broker_.host.pulse_now(), sim::TimerKind::background);
    }
  }
}

bool ReplicaFetcher::serve_held() {
  std::vector<Followed*> due;
  for (Followed* followed : held_) {
    if (followed->held_until <= broker_.host.pulse_now()) due.push_back(followed);
  }
  std::vector<Followed*> truncating;
  for (Followed* followed : due) {
    if (followed->state == State::fetching) resume(*followed);
    if (followed->state == State::truncating) truncating.push_back(followed);
  }
  if (!truncating.empty()) truncate_by_epoch(truncating);
  for (Followed* followed : due) {
    if (followed->state == State::out_of_range) return_to_range(*followed);
    if (followed->state == State::moved_to_store) restart_from_store(*followed);
  }
  return !due.empty();
}

void ReplicaFetcher::fetch() {
  if (broker_.has(Rule::isr_checks_broker_epoch))
    request_.replica_state.replica_epoch = broker_.cluster->broker_epoch();
  session_.fill(request_);
  ++round_;
  const std::optional<FetchResponse> response = leader_.call(request_, config_.socket_timeout);
  if (!response) {
    session_.restart();
    for (auto& [key, followed] : followed_) {
      if (followed.state == State::fetching && !followed.is_held) on_error(followed, ErrorCode::network_exception);
    }
    return;
  }
  if (!session_.accept(*response) || response->responses.empty()) return;

  const std::lock_guard lock{writing_};
  for (const FetchResponse::Topic& topic : response->responses) {
    for (const FetchResponse::Partition& answer : topic.partitions) {
      Followed* followed = find(topic.topic_id, answer.partition_index);
      if (followed && !followed->is_held && is_current(*followed)) process(*followed, answer);
    }
  }
}

void ReplicaFetcher::process(Followed& followed, const FetchResponse::Partition& answer) {
  if (answer.error_code == ErrorCode::offset_out_of_range) {
    hold(followed, State::out_of_range);
  } else if (answer.error_code == ErrorCode::offset_moved_to_tiered_storage) {
    followed.leader_log_start = answer.log_start_offset;
    hold(followed, State::moved_to_store);
  } else if (answer.error_code != ErrorCode::none) {
    on_error(followed, answer.error_code);
  } else if (answer.diverging_epoch.end_offset != protocol::no_offset) {
    reconcile(followed, {answer.diverging_epoch.epoch, answer.diverging_epoch.end_offset});
  } else {
    append(followed, answer);
  }
}

void ReplicaFetcher::append(Followed& followed, const FetchResponse::Partition& answer) {
  KLAMM_ASSERT(followed.partition->role() == Partition::Role::follower);
  const bool has_batch = protocol::whole_batch_size(answer.records.span()) > 0;
  // Kafka asks again at once for a batch that it cannot use, which changes nothing but the load.
  if (!has_batch && !answer.records.empty()) return on_error(followed, ErrorCode::corrupt_message);
  if (has_batch) {
    Log& log = followed.log();
    // DeleteRecords can put the leader's log start, where an empty follower begins, inside a batch.
    const Offset base_offset = protocol::BatchView(answer.records.data()).base_offset();
    if (base_offset < log.log_end_offset() && log.log_start_offset() == log.log_end_offset()) {
      log.truncate_fully_and_start_at(base_offset);
    }
    const ErrorCode error = log.append_as_follower(answer.records.span()).error;
    if (error == ErrorCode::corrupt_message) return on_error(followed, error);
    // Kafka marks the partition as failed, until its next leader epoch.
    if (error != ErrorCode::none) return stop(followed);
  }
  // Looked up again: a move between directories can finish while the append waits for the disk.
  Log& log = followed.log();
  const Offset high_watermark = log.high_watermark();
  log.set_high_watermark(answer.high_watermark);
  if (log.high_watermark() != high_watermark) {
    broker_.host.emit(protocol::events::FollowerHighWatermarkMoved{log.name(), log.high_watermark()});
    followed.partition->on_follower_high_watermark();
  }
  if (answer.log_start_offset > log.log_start_offset()) {
    log.advance_log_start(answer.log_start_offset, protocol::events::LogStartReason::follow_leader);
    followed.partition->on_log_start_moved();
  }
  if (has_batch || log.log_start_offset() != followed.sent_log_start) resume(followed);
}

}  // namespace klamm::broker
