#include "clients/consumer/rebalancer.h"

#include <algorithm>

#include "clients/consumer/handover.h"
#include "protocol/messages/join_group.h"
#include "protocol/messages/sync_group.h"

namespace klamm::clients {

using protocol::ErrorCode;
using protocol::Rule;
using State = Membership::State;

namespace {

constexpr std::string_view protocol_type = "consumer";
// How much longer than the rebalance a JoinGroup may take.
constexpr sim::Duration join_grace = 5s;
constexpr sim::Duration librdkafka_sync_grace = 3s;

}  // namespace

// One JoinGroup and its SyncGroup.
struct Rebalancer::Attempt {
  enum class Phase : uint8_t { joining, joined, assigning, syncing, ended };

  Phase phase = Phase::joining;
  int64_t term = 0;
  std::vector<std::string> topics;
  protocol::JoinGroupResponse join;
  Assignor assignor = Assignor::range;
  // The leader's view of the members, and the version of the metadata that it waits to see replaced.
  std::vector<GroupMember> members;
  std::vector<std::string> group_topics;
  int64_t metadata_version = 0;
  ErrorCode error = ErrorCode::none;
  sim::Bytes assignment;

  void end(ErrorCode outcome) {
    phase = Phase::ended;
    error = outcome;
  }
};

Rebalancer::Rebalancer(ConsumerContext& context, CoordinatorLink& coordinator, Membership& membership,
                       Committer& committer, const RebalanceListener& listener)
    : context_(context),
      config_(context.config),
      coordinator_(coordinator),
      membership_(membership),
      committer_(committer),
      listener_(listener),
      identity_{.group_id = config_.group_id, .group_instance_id = config_.group_instance_id},
      backoff_(context.timer(sim::TimerKind::background)) {}

bool Rebalancer::partition_counts_changed() {
  return std::any_of(assigned_counts_.begin(), assigned_counts_.end(),
                     [](const auto& topic) { return topic.first->partitions.size() != topic.second; });
}

bool Rebalancer::is_needed() {
  if (context_.subscriptions.kind() != Subscriptions::Kind::by_group) return false;
  if (partition_counts_changed()) membership_.request_rejoin();
  return membership_.needs_rejoin() || attempt_ != nullptr;
}

bool Rebalancer::advance(const Deadline& deadline) {
  while (is_needed()) {
    if (!context_.network.await(deadline, [this] { return !backoff_.armed(); })) return false;
    if (!coordinator_.await(deadline)) return false;
    // A member that has been turned away since has more to give up.
    const bool has_lost_partitions = !membership_.has_generation() && !context_.subscriptions.assigned().empty();
    if ((!prepared_ || has_lost_partitions) && !prepare(deadline)) return false;
    if (!attempt_) {
      if (!coordinator_.is_known()) continue;
      send_join();
    }
    if (!await_attempt(deadline)) return false;
    const std::shared_ptr<Attempt> attempt = std::exchange(attempt_, nullptr);
    if (attempt->error != ErrorCode::none) {
      handle_failure(attempt->error);
    } else if (membership_.state() == State::stable) {
      prepared_ = false;
      complete(*attempt);
    }
  }
  return true;
}

bool Rebalancer::prepare(const Deadline& deadline) {
  if (config_.auto_commit && !commit_before_join(deadline)) return false;
  prepared_ = true;
  assigned_counts_.clear();
  context_.subscriptions.watch_group_topics({});
  Partitions partitions = context_.subscriptions.assignment();
  const bool lost = !membership_.has_generation();
  if (config_.cooperative && !lost) {
    const std::vector<std::string>& topics = context_.subscriptions.topics();
    std::erase_if(partitions,
                  [&](const auto& owned) { return std::binary_search(topics.begin(), topics.end(), owned.topic); });
  }
  give_up(context_, listener_, partitions, lost);
  return true;
}

// Returns whether the commit is behind it, well or badly.
bool Rebalancer::commit_before_join(const Deadline& deadline) {
  ConsumerNetwork& network = context_.network;
  Subscriptions& subscriptions = context_.subscriptions;
  if (config_.cooperative && !config_.has(Rule::librdkafka) && !last_commit_)
    context_.host.emit(protocol::events::LastCommitBegun{context_.id});
  if (!config_.has(Rule::async_commit_before_rejoin) || config_.has(Rule::librdkafka)) {
    committer_.commit_sync(subscriptions.consumed(), network.call_deadline(config_.max_poll_interval));
    return true;
  }
  if (!commit_deadline_) commit_deadline_ = network.call_deadline(config_.max_poll_interval);
  if (!last_commit_) {
    if (!config_.cooperative && config_.has(Rule::no_records_after_revoking_commit)) {
      for (PartitionState* partition : subscriptions.assigned()) partition->being_revoked = true;
    }
    last_commit_ = committer_.commit_async(subscriptions.consumed(), nullptr);
  }
  if (!network.await(deadline, [&] { return last_commit_->done || network.expired(*commit_deadline_); })) return false;
  if (std::exchange(last_commit_, nullptr)->failed_retriably() && !network.expired(*commit_deadline_)) {
    backoff_.arm(config_.retry_backoff.initial);
    return false;
  }
  commit_deadline_.reset();
  return true;
}

void Rebalancer::give_up_if_lost() {
  if (!membership_.has_generation()) give_up(context_, listener_, context_.subscriptions.assignment(), true);
}

void Rebalancer::send_join() {
  membership_.begin_join();
  attempt_ = std::make_shared<Attempt>();
  attempt_->term = membership_.term();
  attempt_->topics = context_.subscriptions.topics();

  protocol::JoinGroupRequest request;
  request.group_id = config_.group_id;
  request.session_timeout_ms = sim::to_millis(config_.session_timeout);
  request.rebalance_timeout_ms = sim::to_millis(config_.max_poll_interval);
  request.member_id = membership_.member_id();
  request.group_instance_id = config_.group_instance_id;
  request.protocol_type = protocol_type;
  for (Assignor assignor : config_.assignors) {
    const bool remembers = assignor == Assignor::sticky;
    const GroupMember self{.topics = attempt_->topics,
                           .owned = remembers ? last_assignment_ : context_.subscriptions.assignment(),
                           .generation = remembers ? identity_.generation_id : membership_.generation()};
    request.protocols.push_back({std::string{protocol_name(assignor)}, encode_subscription(assignor, self)});
  }
  SendOptions options;
  if (config_.has(Rule::consumer_api_timeout)) {
    options.timeout = std::max(config_.request_timeout, config_.max_poll_interval + join_grace);
  }
  const auto receive = [this, attempt = attempt_](const ClientResponse& response) {
    auto answer = coordinator_.receive<protocol::JoinGroupResponse>(response);
    if (!answer) return attempt->end(ErrorCode::network_exception);
    coordinator_.heed(answer->error_code);
    attempt->join = std::move(*answer);
    attempt->phase = Attempt::Phase::joined;
  };
  coordinator_.send(std::move(request), receive, options);
}

// Returns whether the attempt has ended.
bool Rebalancer::await_attempt(const Deadline& deadline) {
  using Phase = Attempt::Phase;
  Attempt& attempt = *attempt_;
  const ClusterMetadata& metadata = context_.network.metadata();
  const auto can_assign = [&] {
    if (attempt.members.empty()) return true;
    if (metadata.update_requested() && metadata.version() == attempt.metadata_version) return false;
    return std::all_of(attempt.group_topics.begin(), attempt.group_topics.end(),
                       [&](const std::string& name) { return context_.network.metadata().topic(name).answered; });
  };
  return context_.network.await(deadline, [&] {
    if (attempt.phase == Phase::joined) {
      attempt.phase = Phase::assigning;
      if (const ErrorCode error = accept_join(); error != ErrorCode::none) attempt.end(error);
    }
    if (attempt.phase == Phase::assigning && can_assign()) send_sync();
    return attempt.phase == Phase::ended;
  });
}

ErrorCode Rebalancer::accept_join() {
  Attempt& attempt = *attempt_;
  const protocol::JoinGroupResponse& join = attempt.join;
  if (join.error_code == ErrorCode::member_id_required) membership_.adopt_member_id(join.member_id);
  if (join.error_code == ErrorCode::unknown_member_id && attempt.term == membership_.term()) {
    membership_.reject(join.error_code);
  }
  if (join.error_code != ErrorCode::none) return join.error_code;
  if (membership_.state() != State::joining) return ErrorCode::illegal_generation;
  const std::optional<Assignor> assignor = find_assignor(join.protocol_name.value_or(""));
  if (!assignor) return ErrorCode::inconsistent_group_protocol;

  attempt.assignor = *assignor;
  membership_.begin_sync(join.generation_id, join.member_id);
  attempt.term = membership_.term();
  if (join.leader != join.member_id) return ErrorCode::none;
  for (const auto& joined : join.members) {
    GroupMember& member = attempt.members.emplace_back(decode_subscription(*assignor, joined.metadata));
    member.id = joined.member_id;
    member.instance_id = joined.group_instance_id;
    attempt.group_topics.insert(attempt.group_topics.end(), member.topics.begin(), member.topics.end());
  }
  std::vector<std::string>& topics = attempt.group_topics;
  std::sort(topics.begin(), topics.end());
  topics.erase(std::unique(topics.begin(), topics.end()), topics.end());
  context_.subscriptions.watch_group_topics(topics);
  attempt.metadata_version = context_.network.metadata().version();
  return ErrorCode::none;
}

void Rebalancer::send_sync() {
  Attempt& attempt = *attempt_;
  if (attempt.term != membership_.term()) return attempt.end(ErrorCode::illegal_generation);
  if (!coordinator_.is_known()) return attempt.end(ErrorCode::coordinator_not_available);
  protocol::SyncGroupRequest request;
  request.group_id = config_.group_id;
  request.generation_id = membership_.generation();
  request.member_id = membership_.member_id();
  request.group_instance_id = config_.group_instance_id;
  request.protocol_type = protocol_type;
  request.protocol_name = protocol_name(attempt.assignor);

  PartitionCounts counts;
  assigned_counts_.clear();
  for (const std::string& name : attempt.group_topics) {
    const TopicMetadata& topic = context_.network.metadata().topic(name);
    counts[name] = topic.partitions.size();
    assigned_counts_.emplace_back(&topic, topic.partitions.size());
  }
  // A static leader that returns is told to leave the assignment as it is (KIP-814).
  if (!attempt.join.skip_assignment) {
    const std::vector<Partitions> shares = assign_partitions(attempt.assignor, attempt.members, counts);
    for (size_t index = 0; index < shares.size(); ++index) {
      request.assignments.push_back({attempt.members[index].id, encode_assignment(shares[index])});
    }
  }
  attempt.phase = Attempt::Phase::syncing;
  SendOptions options;
  if (config_.has(Rule::librdkafka)) {
    options.timeout = std::min(config_.session_timeout + librdkafka_sync_grace, config_.request_timeout);
  }
  coordinator_.send(
      std::move(request),
      [this, pending = attempt_](const ClientResponse& response) { pending->end(receive_sync(response, *pending)); },
      options);
}

ErrorCode Rebalancer::receive_sync(const ClientResponse& response, Attempt& attempt) {
  auto answer = coordinator_.receive<protocol::SyncGroupResponse>(response);
  if (!answer) return ErrorCode::network_exception;
  const ErrorCode error = coordinator_.heed(answer->error_code);
  if (attempt.term != membership_.term()) return ErrorCode::illegal_generation;
  if (error == ErrorCode::unknown_member_id || error == ErrorCode::illegal_generation) membership_.reject(error);
  if (error == ErrorCode::none) {
    attempt.assignment = std::move(answer->assignment);
    membership_.become_stable();
  }
  return error;
}

void Rebalancer::complete(const Attempt& attempt) {
  Subscriptions& subscriptions = context_.subscriptions;
  identity_.generation_id = membership_.generation();
  identity_.member_id = membership_.member_id();
  Partitions assigned = decode_assignment(attempt.assignment);
  std::sort(assigned.begin(), assigned.end());
  // The subscription may have changed meanwhile; a static member may even come back with another.
  const std::vector<std::string>& topics = subscriptions.topics();
  const auto is_subscribed = [&](const auto& partition) {
    return std::binary_search(topics.begin(), topics.end(), partition.topic);
  };
  if (attempt.topics != topics) membership_.request_rejoin();
  if (!std::all_of(assigned.begin(), assigned.end(), is_subscribed)) return membership_.request_rejoin();

  const Partitions owned = subscriptions.assignment();
  const Partitions revoked = without(owned, assigned);
  // Only another rebalance gives them to their new owners.
  if (!revoked.empty()) membership_.request_rejoin();
  // Java commits nothing here, so what it read of these during the rebalance is read again.
  if (!revoked.empty() && config_.auto_commit && config_.has(Rule::librdkafka)) {
    committer_.commit_sync(subscriptions.consumed(), context_.network.call_deadline(config_.max_poll_interval));
  }
  give_up(context_, listener_, revoked, false);
  last_assignment_ = assigned;
  // librdkafka's interval runs from the consumer's creation, whatever the group does.
  if (!config_.has(Rule::librdkafka)) committer_.restart_interval();
  subscriptions.assign(assigned);
  if (listener_.on_assigned) listener_.on_assigned(without(assigned, owned));
}

void Rebalancer::handle_failure(ErrorCode error) {
  membership_.request_rejoin();
  if (error == ErrorCode::unknown_member_id || error == ErrorCode::illegal_generation ||
      error == ErrorCode::rebalance_in_progress || error == ErrorCode::member_id_required) {
    return;
  }
  backoff_.arm(config_.retry_backoff.initial);
  if (!protocol::is_retriable(error)) throw ClientError(error);
}

void Rebalancer::leave() {
  const Partitions partitions = context_.subscriptions.assignment();
  const bool lost = !membership_.has_generation() || membership_.is_rebalancing();
  if (config_.has(Rule::cooperative_rebalancing)) {
    give_up(context_, listener_, partitions, lost);
  } else {
    context_.subscriptions.assign({});
  }
  membership_.leave();
  prepared_ = false;
  last_commit_.reset();
  commit_deadline_.reset();
  assigned_counts_.clear();
}

}  // namespace klamm::clients
