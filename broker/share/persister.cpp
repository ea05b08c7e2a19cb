#include "broker/share/persister.h"

#include <algorithm>

#include "broker/coordination/deferred.h"
#include "broker/coordination/state_topic.h"
#include "broker/metadata/cluster_link.h"
#include "broker/share/share_key.h"
#include "protocol/rpc/backoff.h"

namespace klamm::broker {
namespace {

constexpr int64_t most_state_call_attempts = 5;
constexpr protocol::Backoff state_call_backoff{1s, 30s};

bool is_worth_another_call(ErrorCode error) {
  return error == ErrorCode::coordinator_not_available || error == ErrorCode::coordinator_load_in_progress ||
         error == ErrorCode::not_coordinator || error == ErrorCode::unknown_topic_or_partition;
}

template <class Response>
typename Response::Partition answer_about(const Response& response, const Uuid& topic_id, PartitionIndex index) {
  for (const auto& topic : response.results) {
    for (const auto& answer : topic.partitions) {
      if (answer.partition == index && topic.topic_id == topic_id) return answer;
    }
  }
  return {.error_code = ErrorCode::unknown_server_error};
}

}  // namespace

template <class Request>
StateCalls<Request>::StateCalls(Broker& broker, const StateTopic& topic)
    : broker_(broker),
      topic_(topic),
      retry_timer_(broker.host, sim::TimerKind::deadline, [this] { run_retries(); }),
      sender_(broker, "persister", [this](PeerSender::Peer& peer) { return ask(peer); }) {}

template <class Request>
void StateCalls<Request>::send(Request request, Done done) {
  const auto whole = std::make_shared<Whole>(Whole{std::move(request), {}, 0, std::move(done)});
  const auto& topics = whole->request.topics;
  for (size_t topic = 0; topic < topics.size(); ++topic) {
    whole->response.results.push_back({topics[topic].topic_id});
    whole->response.results.back().partitions.resize(topics[topic].partitions.size());
    whole->unanswered += topics[topic].partitions.size();
    for (size_t partition = 0; partition < topics[topic].partitions.size(); ++partition)
      route({whole, topic, partition});
  }
  KLAMM_ASSERT(whole->unanswered > 0);
}

template <class Request>
typename Request::Response StateCalls<Request>::call(Request request) {
  const Deferred<Response> answer{broker_.host};
  send(std::move(request), [answer](const Response& response) { answer.give(response); });
  return answer.wait();
}

template <class Request>
void StateCalls<Request>::route(Part part) {
  const MetadataImage& image = broker_.cluster->image();
  const ShareKey key{part.whole->request.group_id, {part.topic_id(), part.asked().partition}};
  const PartitionState* state = image.partition(topic_.name(), topic_.partition_for(key.coordinator_key()));
  if (!state) broker_.cluster->create_topic(std::string{topic_.name()});
  if (!state || !image.alive_broker(state->leader)) {
    const int64_t failures = ++part.failed_lookups;
    return retry(std::move(part), failures, ErrorCode::coordinator_not_available);
  }
  part.failed_lookups = 0;
  queued_[state->leader].push_back(std::move(part));
  sender_.wake(state->leader);
}

template <class Request>
bool StateCalls<Request>::ask(PeerSender::Peer& coordinator) {
  std::vector<Part>& queue = queued_[coordinator.id()];
  if (queue.empty()) return false;
  Request request{.group_id = queue.front().whole->request.group_id};
  std::vector<Part> parts;
  for (Part& part : std::exchange(queue, {}))
    (part.whole->request.group_id == request.group_id ? parts : queue).push_back(std::move(part));
  for (const Part& part : parts) {
    auto topic = std::ranges::find(request.topics, part.topic_id(), &Request::Topic::topic_id);
    if (topic == request.topics.end()) topic = request.topics.insert(topic, typename Request::Topic{part.topic_id()});
    topic->partitions.push_back(part.asked());
  }

  const std::optional<Response> response = coordinator.call(request);
  for (Part& part : parts) {
    auto answer = response ? answer_about(*response, part.topic_id(), part.asked().partition)
                           : typename Response::Partition{.error_code = ErrorCode::network_exception};
    if (response ? is_worth_another_call(answer.error_code)
                 : broker_.has(protocol::Rule::share_state_calls_are_retried)) {
      const int64_t failures = ++part.failed_calls;
      retry(std::move(part), failures, answer.error_code);
    } else {
      finish(part, std::move(answer));
    }
  }
  return true;
}

template <class Request>
void StateCalls<Request>::retry(Part part, int64_t failures, ErrorCode error) {
  if (failures >= most_state_call_attempts) return finish(part, {.error_code = error});
  sim::Host& host = broker_.host;
  backing_off_.emplace(host.now() + state_call_backoff.delay(failures, host.random()), std::move(part));
  retry_timer_.arm(backing_off_.begin()->first - host.now());
}

template <class Request>
void StateCalls<Request>::run_retries() {
  const sim::Instant now = broker_.host.now();
  while (!backing_off_.empty() && backing_off_.begin()->first <= now)
    route(std::move(backing_off_.extract(backing_off_.begin()).mapped()));
  if (!backing_off_.empty()) retry_timer_.arm(backing_off_.begin()->first - now);
}

template <class Request>
void StateCalls<Request>::finish(const Part& part, typename Response::Partition answer) {
  Whole& whole = *part.whole;
  answer.partition = part.asked().partition;
  whole.response.results[part.topic].partitions[part.partition] = std::move(answer);
  if (--whole.unanswered == 0) whole.done(whole.response);
}

template class StateCalls<protocol::InitializeShareGroupStateRequest>;
template class StateCalls<protocol::ReadShareGroupStateRequest>;
template class StateCalls<protocol::WriteShareGroupStateRequest>;
template class StateCalls<protocol::DeleteShareGroupStateRequest>;
template class StateCalls<protocol::ReadShareGroupStateSummaryRequest>;

}  // namespace klamm::broker
