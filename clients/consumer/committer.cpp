#include "clients/consumer/committer.h"

#include "clients/consumer/by_topic.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_fetch.h"

namespace klamm::clients {

using protocol::ErrorCode;
using protocol::OffsetCommitRequest;
using protocol::OffsetFetchRequest;
using protocol::Rule;

namespace {

// Of OffsetCommit and OffsetFetch alike; the classic consumer goes no further.
constexpr SendOptions with_topic_names{.max_version = 9};

}  // namespace

ClientError no_longer_member() {
  return {Failure::commit_failed, "the group has rebalanced without this consumer, so its commit is refused"};
}

struct Committer::OffsetFetch {
  Partitions partitions;
  int64_t term;
  std::optional<ErrorCode> outcome{};
  std::vector<PartitionOffset> offsets{};
};

Committer::Committer(ConsumerContext& context, CoordinatorLink& coordinator, CommittingMember& member)
    : context_(context),
      config_(context.config),
      coordinator_(coordinator),
      member_(member),
      next_auto_commit_(context.timer(sim::TimerKind::beat)) {
  restart_interval();
}

std::optional<ClientError> Committer::commit_sync(const std::vector<PartitionOffset>& offsets,
                                                  const Deadline& deadline) {
  ConsumerNetwork& network = context_.network;
  run_callbacks();
  if (offsets.empty()) return std::nullopt;
  std::optional<ClientError> error;
  for (int64_t attempts = 0; !error && coordinator_.await(deadline); ++attempts) {
    const auto commit = std::make_shared<Commit>(Commit{.offsets = offsets});
    send(commit);
    if (!network.await(deadline, [&] { return commit->done; })) break;
    run_callbacks();
    if (!commit->error) return std::nullopt;
    if (!commit->failed_retriably()) {
      error = commit->error;
    } else if (!network.back_off(deadline, attempts)) {
      break;
    }
  }
  if (!error) error.emplace(Failure::timeout, "the coordinator did not take the commit in time");
  publish_failure(*error);
  if (config_.is_async_consumer() && error->code() == ErrorCode::stale_member_epoch)
    return ClientError{Failure::commit_failed, "the member's epoch has moved on, so its commit is refused"};
  return error;
}

std::shared_ptr<const Commit> Committer::commit_async(std::vector<PartitionOffset> offsets, CommitCallback callback) {
  auto commit = std::make_shared<Commit>(
      Commit{.offsets = std::move(offsets), .is_async = true, .callback = std::move(callback)});
  if (commit->offsets.empty()) {
    finish(commit, std::nullopt);
  } else if (coordinator_.is_known()) {
    send(commit);
  } else if (coordinator_.look_up() || config_.is_async_consumer()) {
    awaiting_coordinator_.push_back(commit);
  } else {
    finish(commit, ClientError{ErrorCode::coordinator_not_available});
  }
  return commit;
}

void Committer::note_lookup(bool found) {
  if (found) {
    for (const auto& commit : std::exchange(awaiting_coordinator_, {})) send(commit);
  } else if (!config_.is_async_consumer()) {
    fail_those_awaiting_coordinator();
  }
}

void Committer::fail_those_awaiting_coordinator() {
  for (const auto& commit : std::exchange(awaiting_coordinator_, {}))
    finish(commit, ClientError{ErrorCode::coordinator_not_available});
}

void Committer::run_callbacks() {
  while (!awaiting_callback_.empty()) {
    const std::shared_ptr<Commit> commit = std::move(awaiting_callback_.front());
    awaiting_callback_.pop_front();
    commit->callback(commit->error);
  }
}

// Why the consumer does not even ask.
std::optional<ClientError> Committer::refusal() const {
  if (context_.subscriptions.kind() != Subscriptions::Kind::by_group) return std::nullopt;
  return member_.commit_refusal();
}

void Committer::send(const std::shared_ptr<Commit>& commit) {
  if (auto error = refusal()) return finish(commit, std::move(error));
  OffsetCommitRequest request;
  request.group_id = config_.group_id;
  if (context_.subscriptions.kind() == Subscriptions::Kind::by_group) {
    request.generation_id_or_member_epoch = member_.commit_epoch();
    request.member_id = member_.member_id();
    request.group_instance_id = config_.group_instance_id;
  }
  const bool with_epochs = config_.has(Rule::consumer_detects_truncation);
  for (const PartitionOffset& offset : commit->offsets) {
    topic_entry(request.topics, &OffsetCommitRequest::Topic::name, offset.partition.topic)
        .partitions.push_back({offset.partition.partition, offset.offset,
                               with_epochs ? offset.leader_epoch : protocol::no_leader_epoch, offset.metadata});
  }
  coordinator_.send(
      std::move(request),
      [this, commit, term = member_.term()](const ClientResponse& response) {
        finish(commit, receive(response, term));
      },
      with_topic_names);
}

std::optional<ClientError> Committer::receive(const ClientResponse& response, int64_t term) {
  const auto answer = coordinator_.receive<protocol::OffsetCommitResponse>(response);
  if (!answer) return ClientError{ErrorCode::network_exception};
  for (const auto& topic : answer->topics) {
    for (const auto& partition : topic.partitions) {
      if (partition.error_code == ErrorCode::none) continue;
      if (coordinator_.heed(partition.error_code) == ErrorCode::request_timed_out) coordinator_.forget();
      return member_.hear_refusal(partition.error_code, term);
    }
  }
  return std::nullopt;
}

void Committer::finish(const std::shared_ptr<Commit>& commit, std::optional<ClientError> error) {
  commit->done = true;
  commit->error = std::move(error);
  if (commit->callback) awaiting_callback_.push_back(commit);
  if (commit->error) {
    if (commit->is_async) publish_failure(*commit->error);
  } else if (config_.has(Rule::librdkafka)) {
    for (const PartitionOffset& offset : commit->offsets) {
      context_.subscriptions.state(offset.partition).committed = {offset.offset, offset.leader_epoch};
    }
  }
}

void Committer::publish_failure(const ClientError& error) {
  context_.host.emit(protocol::events::CommitFailed{context_.id, context_.host.intern(error.name())});
}

void Committer::restart_interval() {
  if (config_.auto_commit) next_auto_commit_.arm(config_.auto_commit_interval);
}

void Committer::auto_commit_if_due() {
  if (!config_.auto_commit || next_auto_commit_.armed() || config_.auto_commit_interval == sim::forever) return;
  if (last_auto_commit_ && !last_auto_commit_->done) return;
  restart_interval();
  if (config_.is_async_consumer()) {
    last_auto_commit_ = commit_async(context_.subscriptions.consumed(), nullptr);
    return;
  }
  if (config_.has(Rule::librdkafka)) {
    if (!refusal()) commit_async(context_.subscriptions.consumed(), nullptr);
    return;
  }
  commit_async(context_.subscriptions.consumed(), [this](const std::optional<ClientError>& error) {
    if (error && protocol::is_retriable(error->code())) next_auto_commit_.arm(config_.retry_backoff.initial);
  });
}

void Committer::close(const Deadline& deadline) {
  if (config_.auto_commit) commit_sync(context_.subscriptions.consumed(), deadline);
  if (config_.is_async_consumer()) fail_those_awaiting_coordinator();
  context_.network.await(deadline, [this] { return awaiting_coordinator_.empty(); });
  run_callbacks();
}

std::optional<std::vector<PartitionOffset>> Committer::fetch(const Partitions& partitions, const Deadline& deadline) {
  if (fetch_out_ && (fetch_out_->partitions != partitions || fetch_out_->term != member_.term())) fetch_out_.reset();
  for (int64_t attempts = 0; coordinator_.await(deadline); ++attempts) {
    if (!fetch_out_) fetch_out_ = send_fetch(partitions);
    if (!context_.network.await(deadline, [this] { return fetch_out_->outcome.has_value(); })) break;
    const std::shared_ptr<OffsetFetch> finished = std::exchange(fetch_out_, nullptr);
    if (finished->outcome == ErrorCode::none) return std::move(finished->offsets);
    if (!may_retry_fetch(*finished->outcome, finished->term)) throw ClientError(*finished->outcome);
    if (!context_.network.back_off(deadline, attempts)) break;
  }
  return std::nullopt;
}

// Under the consumer protocol the request names its member, which may be out of date.
bool Committer::may_retry_fetch(ErrorCode error, int64_t term) {
  if (error != ErrorCode::stale_member_epoch && error != ErrorCode::unknown_member_id)
    return protocol::is_retriable(error);
  if (!config_.consumer_protocol) return false;
  member_.hear_refusal(error, term);
  return error == ErrorCode::stale_member_epoch || config_.has(Rule::librdkafka);
}

std::shared_ptr<Committer::OffsetFetch> Committer::send_fetch(const Partitions& partitions) {
  std::vector<OffsetFetchRequest::Topic> topics;
  for (const auto& [name, index] : partitions) {
    topic_entry(topics, &OffsetFetchRequest::Topic::name, name).partition_indexes.push_back(index);
  }
  OffsetFetchRequest request;
  request.group_id = config_.group_id;
  request.groups.push_back({.group_id = config_.group_id, .topics = topics});
  if (config_.consumer_protocol && member_.commit_epoch() > 0) {
    request.groups.front().member_id = member_.member_id();
    request.groups.front().member_epoch = member_.commit_epoch();
  }
  request.topics = std::move(topics);
  request.require_stable = config_.has(Rule::generation_fences_transactional_commit);
  auto pending = std::make_shared<OffsetFetch>(OffsetFetch{partitions, member_.term()});
  coordinator_.send(
      std::move(request),
      [this, pending](const ClientResponse& response) { pending->outcome = receive_fetch(response, pending->offsets); },
      with_topic_names);
  return pending;
}

ErrorCode Committer::receive_fetch(const ClientResponse& response, std::vector<PartitionOffset>& offsets) {
  const auto answer = coordinator_.receive<protocol::OffsetFetchResponse>(response);
  if (!answer) return ErrorCode::network_exception;
  const bool by_group = !answer->groups.empty();
  const ErrorCode error = by_group ? answer->groups.front().error_code : answer->error_code;
  if (error != ErrorCode::none) return coordinator_.heed(error);
  for (const auto& topic : by_group ? answer->groups.front().topics : answer->topics) {
    for (const auto& partition : topic.partitions) {
      if (partition.error_code != ErrorCode::none) return coordinator_.heed(partition.error_code);
      if (partition.committed_offset < 0) continue;
      offsets.push_back({{topic.name, partition.partition_index},
                         partition.committed_offset,
                         partition.committed_leader_epoch,
                         partition.metadata.value_or("")});
    }
  }
  return ErrorCode::none;
}

}  // namespace klamm::clients
