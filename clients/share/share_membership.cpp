#include "clients/share/share_membership.h"

#include <algorithm>

namespace klamm::clients {

using protocol::ErrorCode;
using protocol::ShareGroupHeartbeatRequest;
using protocol::ShareGroupHeartbeatResponse;
using protocol::events::Ownership;

ShareMembership::ShareMembership(ConsumerContext& context, CoordinatorLink& coordinator)
    : context_(context),
      coordinator_(coordinator),
      member_id_(random_member_id(context.host.random())),
      next_heartbeat_(context.timer(sim::TimerKind::beat)),
      poll_interval_(context.timer(sim::TimerKind::timeout)) {}

void ShareMembership::note_poll() {
  if (const std::optional<ClientError> error = std::exchange(error_, std::nullopt)) throw ClientError(*error);
  if (is_refused_) return;
  poll_interval_.arm(context_.config.max_poll_interval);
  if (!std::exchange(is_member_, true)) context_.network.stir();
}

void ShareMembership::tend() {
  if (!is_member_) return;
  reconcile();
  if (!coordinator_.is_known()) {
    coordinator_.look_up();
  } else if (!poll_interval_.armed()) {
    lose_assignment(Ownership::lost);
    leave();
    context_.host.emit(protocol::events::PollIntervalExceeded{context_.id});
  } else if (!heartbeat_out_ && !next_heartbeat_.armed()) {
    send_heartbeat();
  }
}

void ShareMembership::leave() {
  if (std::exchange(is_member_, false) && coordinator_.is_known()) {
    coordinator_.send(
        ShareGroupHeartbeatRequest{.group_id = context_.config.group_id, .member_id = member_id_, .member_epoch = -1},
        [this](const ClientResponse& response) { coordinator_.receive<ShareGroupHeartbeatResponse>(response); });
  }
  ++term_;
  heartbeat_out_ = false;
  next_heartbeat_.cancel();
  poll_interval_.cancel();
  lose_assignment(Ownership::revoked);
}

void ShareMembership::lose_assignment(Ownership ending) {
  epoch_ = 0;
  target_.clear();
  context_.subscriptions.assign({}, ending);
}

void ShareMembership::send_heartbeat() {
  ShareGroupHeartbeatRequest request{
      .group_id = context_.config.group_id, .member_id = member_id_, .member_epoch = epoch_};
  if (epoch_ == 0 || told_topics_ != context_.subscriptions.topics())
    request.subscribed_topic_names = told_topics_ = context_.subscriptions.topics();
  heartbeat_out_ = true;
  coordinator_.send(std::move(request), [this, term = term_](const ClientResponse& response) {
    if (term == term_) receive_heartbeat(response);
  });
}

void ShareMembership::receive_heartbeat(const ClientResponse& response) {
  heartbeat_out_ = false;
  if (response.outcome == ClientResponse::Outcome::unsupported)
    return fail(ErrorCode::unsupported_version, "the cluster does not support the share group protocol");
  const auto answer = coordinator_.receive<ShareGroupHeartbeatResponse>(response);
  const ErrorCode error = answer ? coordinator_.heed(answer->error_code) : ErrorCode::network_exception;
  if (error != ErrorCode::none) return fail(error, answer ? answer->error_message.value_or("") : "");
  failures_ = 0;
  if (std::exchange(epoch_, answer->member_epoch) != answer->member_epoch) context_.host.note_change();
  next_heartbeat_.arm(std::max(sim::millis(answer->heartbeat_interval_ms), shortest_wait));
  if (!answer->assignment) return;
  target_ = answer->assignment->topic_partitions;
  reconciled_with_ = -1;
}

void ShareMembership::fail(ErrorCode error, const std::string& message) {
  told_topics_.reset();
  next_heartbeat_.arm(context_.config.retry_backoff.delay(failures_++, context_.host.random()));
  switch (error) {
    case ErrorCode::network_exception:
    case ErrorCode::not_coordinator:
    case ErrorCode::coordinator_not_available:
    case ErrorCode::coordinator_load_in_progress: return;
    case ErrorCode::fenced_member_epoch:
    case ErrorCode::unknown_member_id: next_heartbeat_.cancel(); return lose_assignment(Ownership::lost);
    default: error_.emplace(error, message);
  }
  if (error == ErrorCode::topic_authorization_failed) return;
  is_refused_ = true;
  is_member_ = false;
  next_heartbeat_.cancel();
  poll_interval_.cancel();
  lose_assignment(Ownership::lost);
}

// An assignment names topics by their ids, which the metadata may not have yet.
void ShareMembership::reconcile() {
  ClusterMetadata& metadata = context_.network.metadata();
  if (std::exchange(reconciled_with_, metadata.version()) == metadata.version()) return;
  Partitions partitions;
  for (const auto& assigned : target_) {
    const std::string* topic = metadata.name_of(assigned.topic_id);
    if (topic == nullptr) {
      metadata.request_update();
      continue;
    }
    for (const protocol::PartitionIndex index : assigned.partitions) partitions.push_back({*topic, index});
  }
  std::ranges::sort(partitions);
  if (partitions == context_.subscriptions.assignment()) return;
  // It confirms an assignment at once.
  next_heartbeat_.cancel();
  context_.subscriptions.assign(partitions);
}

}  // namespace klamm::clients
