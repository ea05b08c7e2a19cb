#include "clients/consumer/coordinator_link.h"

#include "protocol/messages/find_coordinator.h"
#include "protocol/random_uuid.h"

namespace klamm::clients {

using protocol::ErrorCode;

std::string random_member_id(sim::Random& random) { return to_string(protocol::random_uuid(random)); }

CoordinatorLink::CoordinatorLink(ConsumerContext& context, std::function<void(bool)> on_lookup)
    : context_(context), on_lookup_(std::move(on_lookup)), lookup_backoff_(context.timer(sim::TimerKind::background)) {}

bool CoordinatorLink::is_known() {
  if (node_ && context_.network.unavailable_for(node_->id) > sim::Duration{0}) node_.reset();
  return node_.has_value();
}

void CoordinatorLink::forget() {
  if (node_) context_.network.disconnect(std::exchange(node_, std::nullopt)->id);
}

ErrorCode CoordinatorLink::heed(ErrorCode error) {
  if (error == ErrorCode::not_coordinator || error == ErrorCode::coordinator_not_available) forget();
  return context_.noted(error);
}

bool CoordinatorLink::look_up() {
  if (!lookup_out_ && !lookup_backoff_.armed()) send_lookup();
  return lookup_out_;
}

void CoordinatorLink::look_up_impatiently() {
  if (!lookup_backoff_.armed()) send_lookup();
}

void CoordinatorLink::send_lookup() {
  const Node* node = context_.network.client().least_loaded_node();
  if (node == nullptr) return fail_lookup();
  protocol::FindCoordinatorRequest request;
  request.key = context_.config.group_id;
  request.coordinator_keys = {request.key};
  lookup_out_ = true;
  lookup_backoff_.arm(2 * context_.config.retry_backoff.initial);
  context_.network.send(*node, std::move(request), [this, number = ++lookups_sent_](const ClientResponse& response) {
    // An overtaken lookup counts only if it is the first to be answered.
    if (lookup_out_ && (number == lookups_sent_ || response.answered())) finish_lookup(response);
  });
}

void CoordinatorLink::finish_lookup(const ClientResponse& response) {
  if (!response.answered()) return fail_lookup();
  using Response = protocol::FindCoordinatorResponse;
  const auto answer = response.as<Response>();
  const Response::Coordinator found = answer.coordinators.empty()
                                          ? Response::Coordinator{.node_id = answer.node_id,
                                                                  .host = answer.host,
                                                                  .port = answer.port,
                                                                  .error_code = answer.error_code}
                                          : answer.coordinators.front();
  if (context_.noted(found.error_code) != ErrorCode::none) return fail_lookup();
  // An id of its own gives it a connection of its own.
  node_ = Node{protocol::NodeId::of(INT32_MAX - found.node_id), {found.host, found.port}};
  context_.network.client().ready(*node_);
  if (!is_known()) return fail_lookup();
  // librdkafka goes on asking until it has reached the coordinator, so a silent one does not hold it up.
  if (context_.config.has(protocol::Rule::librdkafka) && !context_.network.client().connected(node_->id)) {
    node_.reset();
    lookup_out_ = false;
    return lookup_backoff_.arm(context_.config.retry_backoff.delay(failures_++, context_.host.random()));
  }
  lookup_out_ = false;
  failures_ = 0;
  lookup_backoff_.cancel();
  on_lookup_(true);
}

void CoordinatorLink::fail_lookup() {
  lookup_out_ = false;
  lookup_backoff_.arm(context_.config.retry_backoff.delay(failures_++, context_.host.random()));
  context_.network.request_metadata();
  on_lookup_(false);
}

bool CoordinatorLink::await(const Deadline& deadline) {
  return context_.network.await(deadline, [this] {
    if (is_known()) return true;
    look_up();
    return false;
  });
}

}  // namespace klamm::clients
