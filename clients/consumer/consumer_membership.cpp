#include "clients/consumer/consumer_membership.h"

#include <algorithm>

#include "protocol/events/consumer_protocol.h"
#include "protocol/messages/consumer_group_heartbeat.h"
#include "sim/defect.h"

namespace klamm::clients {

using protocol::ConsumerGroupHeartbeatRequest;
using protocol::ConsumerGroupHeartbeatResponse;
using protocol::ErrorCode;
using protocol::Rule;

namespace {

constexpr int32_t joining_epoch = 0;
constexpr int32_t leaving_epoch = -1;
constexpr int32_t away_epoch = -2;

}  // namespace

ConsumerMembership::ConsumerMembership(ConsumerContext& context, CoordinatorLink& coordinator)
    : context_(context),
      config_(context.config),
      coordinator_(coordinator),
      member_id_(random_member_id(context.host.random())),
      identity_{.group_id = config_.group_id, .group_instance_id = config_.group_instance_id},
      next_heartbeat_(context.timer(sim::TimerKind::beat)),
      backoff_(context.timer(sim::TimerKind::background)),
      poll_interval_(context.timer(sim::TimerKind::timeout)) {}

void ConsumerMembership::begin_term(State state) {
  state_ = state;
  ++term_;
  epoch_ = joining_epoch;
  target_ = held_ = {};
  told_.reset();
  failures_ = 0;
  next_heartbeat_.cancel();
  backoff_.cancel();
  poll_interval_.cancel();
  context_.host.note_change();
  context_.network.stir();
}

void ConsumerMembership::note_poll() {
  if (failure_) throw ClientError(*failure_);
  if (state_ == State::active) return poll_interval_.arm(config_.max_poll_interval);
  KLAMM_ASSERT(context_.subscriptions.assigned().empty());
  if (owes_farewell_) say_farewell();
  begin_term(State::active);
  poll_interval_.arm(config_.max_poll_interval);
  context_.host.emit(protocol::events::ConsumerProtocolJoin{context_.network.client().client_name()});
}

void ConsumerMembership::acknowledge(TargetAssignment held) {
  KLAMM_ASSERT(is_active() && held.number <= target_.number);
  held_ = std::move(held);
  hasten();
}

void ConsumerMembership::hasten() {
  is_urgent_ = true;
  context_.network.stir();
}

void ConsumerMembership::leave() {
  if (state_ == State::active || owes_farewell_) say_farewell();
  begin_term(failure_ ? State::failed : State::unjoined);
  identity_.generation_id = -1;
  identity_.member_id.clear();
}

// It is sent once, and only to a coordinator that is known.
void ConsumerMembership::say_farewell() {
  owes_farewell_ = false;
  if (coordinator_.is_known()) send({.member_epoch = config_.group_instance_id ? away_epoch : leaving_epoch});
}

void ConsumerMembership::tend() {
  if (state_ != State::active) return;
  const bool is_librdkafka = config_.has(Rule::librdkafka);
  const bool has_coordinator = coordinator_.is_known();
  if (!poll_interval_.armed() && (has_coordinator || is_librdkafka)) {
    // librdkafka falls silent, and leaves only when the application has let go of its partitions.
    owes_farewell_ = true;
    if (!is_librdkafka) say_farewell();
    begin_term(State::stale);
    context_.host.emit(protocol::events::PollIntervalExceeded{context_.id});
  } else if (has_coordinator) {
    if (requests_out_ == 0 && !backoff_.armed() && (is_urgent_ || !next_heartbeat_.armed())) send_heartbeat();
  } else if (is_librdkafka) {
    coordinator_.look_up_impatiently();
  } else {
    coordinator_.look_up();
  }
}

void ConsumerMembership::send_heartbeat() {
  ConsumerGroupHeartbeatRequest request{.member_epoch = epoch_};
  const std::vector<std::string>& topics = context_.subscriptions.topics();
  const bool tells_all = !told_;
  if (tells_all) {
    told_ = Told{};
    request.rebalance_timeout_ms = sim::to_millis(config_.max_poll_interval);
    request.server_assignor = config_.remote_assignor;
  }
  if (tells_all || told_->topics != topics) request.subscribed_topic_names = told_->topics = topics;
  if (tells_all || told_->held != held_) {
    told_->held = held_;
    auto& owned = request.topic_partitions.emplace();
    owned.reserve(held_.partitions.size());
    for (const auto& [topic, partitions] : held_.partitions) owned.push_back({topic, partitions});
  }
  is_urgent_ = false;
  if (interval_ > sim::Duration{0}) next_heartbeat_.arm(interval_);
  send(std::move(request));
}

void ConsumerMembership::send(ConsumerGroupHeartbeatRequest request) {
  request.group_id = config_.group_id;
  request.member_id = member_id_;
  request.instance_id = config_.group_instance_id;
  if (!config_.rack.empty()) request.rack_id = config_.rack;
  SendOptions options;
  if (config_.has(Rule::librdkafka)) {
    options.timeout = interval_ > sim::Duration{0} ? interval_ : config_.session_timeout;
  }
  ++requests_out_;
  coordinator_.send(
      std::move(request), [this, term = term_](const ClientResponse& response) { receive_heartbeat(response, term); },
      options);
}

void ConsumerMembership::receive_heartbeat(const ClientResponse& response, int64_t term) {
  --requests_out_;
  const auto answer = coordinator_.receive<ConsumerGroupHeartbeatResponse>(response);
  if (answer) coordinator_.heed(answer->error_code);
  if (term != term_) return;
  if (response.outcome == ClientResponse::Outcome::unsupported) {
    return handle_error(ErrorCode::unsupported_version, "the brokers lack the consumer protocol, which came in 4.0");
  }
  if (!answer) return retry();
  if (answer->error_code != ErrorCode::none) return handle_error(answer->error_code, answer->error_message);
  accept(*answer);
}

void ConsumerMembership::accept(const ConsumerGroupHeartbeatResponse& answer) {
  failures_ = 0;
  const sim::Duration interval = std::max<sim::Duration>(sim::millis(answer.heartbeat_interval_ms), shortest_wait);
  if (std::exchange(interval_, interval) != interval) next_heartbeat_.arm(interval);
  if (epoch_ != answer.member_epoch) {
    identity_.generation_id = epoch_ = answer.member_epoch;
    identity_.member_id = member_id_;
  }
  if (!answer.assignment) return;
  TargetAssignment offered{.partitions = {}, .number = target_.number};
  for (const auto& topic : answer.assignment->topic_partitions) {
    if (!topic.partitions.empty()) std::ranges::sort(offered.partitions[topic.topic_id] = topic.partitions);
  }
  if (target_.number > 0 && offered == target_) return;
  ++offered.number;
  target_ = std::move(offered);
  context_.host.note_change();
}

void ConsumerMembership::handle_error(ErrorCode error, const std::optional<std::string>& message) {
  switch (error) {
    case ErrorCode::not_coordinator:
    case ErrorCode::coordinator_not_available:
    case ErrorCode::coordinator_load_in_progress: return retry();
    case ErrorCode::fenced_member_epoch:
    case ErrorCode::unknown_member_id: return begin_term(State::fenced);
    default:
      if (config_.has(Rule::librdkafka) && protocol::is_retriable(error)) return retry();
      failure_ = ClientError{error, message.value_or("")};
      begin_term(State::failed);
  }
}

void ConsumerMembership::retry() {
  told_.reset();
  next_heartbeat_.cancel();
  backoff_.arm(config_.retry_backoff.delay(failures_++, context_.host.random()));
}

}  // namespace klamm::clients
