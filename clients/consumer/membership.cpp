#include "clients/consumer/membership.h"

#include <algorithm>

#include "protocol/messages/heartbeat.h"
#include "protocol/messages/leave_group.h"

namespace klamm::clients {

using protocol::ErrorCode;
using protocol::Rule;

Membership::Membership(ConsumerContext& context, CoordinatorLink& coordinator)
    : context_(context),
      config_(context.config),
      coordinator_(coordinator),
      next_heartbeat_(context.timer(sim::TimerKind::beat)),
      session_(context.timer(sim::TimerKind::timeout)),
      poll_interval_(context.timer(sim::TimerKind::timeout)) {}

void Membership::request_rejoin() {
  if (!std::exchange(needs_rejoin_, true)) context_.host.note_change();
}

void Membership::begin_join() {
  state_ = State::joining;
  stop_heartbeats();
}

void Membership::adopt_member_id(std::string member_id) {
  generation_ = no_generation;
  member_id_ = std::move(member_id);
  ++term_;
}

void Membership::begin_sync(int32_t generation, std::string member_id) {
  adopt_member_id(std::move(member_id));
  generation_ = generation;
  state_ = State::syncing;
  if (config_.has(Rule::heartbeats_during_sync)) start_heartbeats();
}

void Membership::become_stable() {
  state_ = State::stable;
  needs_rejoin_ = false;
  if (!heartbeating_) start_heartbeats();
}

void Membership::reject(ErrorCode error) {
  reset(error == ErrorCode::illegal_generation && config_.has(Rule::illegal_generation_keeps_member_id));
}

void Membership::reset(bool keep_member_id) {
  adopt_member_id(keep_member_id ? member_id_ : "");
  state_ = State::unjoined;
  stop_heartbeats();
  request_rejoin();
}

void Membership::leave() {
  if (!config_.group_instance_id && state_ != State::unjoined && !member_id_.empty() && coordinator_.is_known()) {
    protocol::LeaveGroupRequest request;
    request.group_id = config_.group_id;
    request.member_id = member_id_;
    request.members.push_back({.member_id = member_id_});
    coordinator_.send(std::move(request), [this](const ClientResponse& response) {
      coordinator_.receive<protocol::LeaveGroupResponse>(response);
    });
  }
  reset(false);
}

void Membership::note_poll() {
  if (fenced_) throw ClientError(ErrorCode::fenced_instance_id);
  if (heartbeating_) poll_interval_.arm(config_.max_poll_interval);
}

void Membership::note_coordinator_found() {
  if (heartbeating_ && !config_.has(Rule::librdkafka)) session_.arm(config_.session_timeout);
}

void Membership::start_heartbeats() {
  heartbeating_ = true;
  next_heartbeat_.arm(config_.heartbeat_interval);
  session_.arm(config_.session_timeout);
  poll_interval_.arm(config_.max_poll_interval);
}

void Membership::stop_heartbeats() {
  heartbeating_ = false;
  next_heartbeat_.cancel();
  session_.cancel();
  poll_interval_.cancel();
}

void Membership::tend() {
  if (!heartbeating_) return;
  if (!session_.armed()) {
    // Java suspects the coordinator and reads on; librdkafka concludes that it has lost its partitions.
    if (config_.has(Rule::librdkafka)) return reset(false);
    coordinator_.forget();
  }
  if (!coordinator_.is_known()) {
    if (config_.has(Rule::heartbeat_repeats_lookup)) {
      coordinator_.look_up_impatiently();
    } else {
      coordinator_.look_up();
    }
  } else if (!poll_interval_.armed()) {
    leave();
    context_.host.emit(protocol::events::PollIntervalExceeded{context_.id});
  } else if (!next_heartbeat_.armed()) {
    send_heartbeat();
  }
}

void Membership::send_heartbeat() {
  next_heartbeat_.arm(config_.heartbeat_interval);
  SendOptions options;
  if (config_.has(Rule::librdkafka)) options.timeout = std::min(config_.session_timeout, config_.request_timeout);
  coordinator_.send(
      protocol::HeartbeatRequest{.group_id = config_.group_id,
                                 .generation_id = generation_,
                                 .member_id = member_id_,
                                 .group_instance_id = config_.group_instance_id},
      [this, term = term_](const ClientResponse& response) { receive_heartbeat(response, term); }, options);
}

void Membership::receive_heartbeat(const ClientResponse& response, int64_t term) {
  const auto answer = coordinator_.receive<protocol::HeartbeatResponse>(response);
  const ErrorCode error = answer ? coordinator_.heed(answer->error_code) : ErrorCode::network_exception;
  if (term != term_) return;
  switch (error) {
    case ErrorCode::rebalance_in_progress:
      if (state_ == State::stable) request_rejoin();
      [[fallthrough]];
    case ErrorCode::none:
      failed_heartbeats_ = 0;
      if (heartbeating_) session_.arm(config_.session_timeout);
      break;
    case ErrorCode::fenced_instance_id: note_fenced(); [[fallthrough]];
    case ErrorCode::illegal_generation:
    case ErrorCode::unknown_member_id: reject(error); break;
    default:
      if (heartbeating_) next_heartbeat_.arm(config_.retry_backoff.delay(failed_heartbeats_++, context_.host.random()));
  }
}

}  // namespace klamm::clients
