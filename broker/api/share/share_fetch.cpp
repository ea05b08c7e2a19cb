// ShareFetch and ShareAcknowledge. Each is answered once the share coordinator has its acknowledgements; a ShareFetch
// looks for records meanwhile.
#include <algorithm>

#include "broker/api/leader_hint.h"
#include "broker/api/share/handlers.h"
#include "broker/metadata/cluster_link.h"
#include "broker/share/leader/delayed_share_fetch.h"
#include "broker/share/shares.h"
#include "protocol/messages/share_acknowledge.h"

namespace klamm::broker {

using namespace protocol;

namespace {

using Acknowledgements = std::map<PartitionById, const std::vector<AcknowledgementBatch>*>;
using AcknowledgementOutcomes = std::map<PartitionById, Deferred<ErrorCode>>;

template <class Request>
ErrorCode check_sharer(const Broker& broker, const Request& request) {
  if (!broker.has(Rule::share_groups)) return ErrorCode::unsupported_version;
  if (!request.group_id || !request.member_id) return ErrorCode::unknown_server_error;
  return is_share_member_id(*request.member_id) ? ErrorCode::none : ErrorCode::invalid_request;
}

template <class Request>
Acknowledgements acknowledgements_in(const Request& request) {
  Acknowledgements named;
  for (const auto& [topic_id, partitions] : request.topics) {
    for (const auto& [index, batches] : partitions) named[{topic_id, index}] = &batches;
  }
  return named;
}

bool are_well_formed(const std::vector<AcknowledgementBatch>& batches, bool may_renew) {
  const AcknowledgeType highest = may_renew ? AcknowledgeType::renew : AcknowledgeType::reject;
  Offset previous_last = no_offset;
  for (const auto& [first, last, types] : batches) {
    if (first > last || first < previous_last || types.empty()) return false;
    if (types.size() > 1 &&
        static_cast<uint64_t>(last.value()) - static_cast<uint64_t>(first.value()) != types.size() - 1)
      return false;
    if (std::ranges::min(types) < AcknowledgeType::gap || std::ranges::max(types) > highest) return false;
    previous_last = last;
  }
  return true;
}

AcknowledgementOutcomes begin_acknowledging(Broker& broker, const ShareSession& session, const Acknowledgements& named,
                                            bool may_renew) {
  AcknowledgementOutcomes outcomes;
  std::vector<PartitionById> only_named;
  bool any_is_taken = false;
  for (const auto& [id, batches] : named) {
    const Deferred<ErrorCode>& outcome = outcomes.try_emplace(id, broker.host).first->second;
    const TopicImage* topic = broker.cluster->image().topic(id.topic_id);
    if (!topic) {
      outcome.give(ErrorCode::unknown_topic_id);
    } else if (!are_well_formed(*batches, may_renew)) {
      outcome.give(ErrorCode::invalid_request);
    } else if (!topic->partition(id.index)) {
      outcome.give(ErrorCode::unknown_topic_or_partition);
    } else if (batches->empty()) {
      outcome.give(ErrorCode::none);
      only_named.push_back(id);
    } else {
      any_is_taken = true;
      const auto done = [outcome](ErrorCode error) { outcome.give(error); };
      // So also on a broker that led it a moment ago.
      const std::shared_ptr<SharePartition> partition = broker.shares->leader.find({session.group_id, id});
      partition ? partition->acknowledge(session.holder, *batches, done) : done(ErrorCode::unknown_topic_or_partition);
    }
  }
  if (!any_is_taken) {
    for (const PartitionById& id : only_named) outcomes.erase(id);
  }
  return outcomes;
}

template <class Response>
void add_share_answer(const Broker& broker, const PartitionById& id, typename Response::Partition answer,
                      Response& response) {
  answer.partition_index = id.index;
  if (answer.error_code == ErrorCode::not_leader_or_follower || answer.error_code == ErrorCode::fenced_leader_epoch) {
    const MetadataImage& image = broker.cluster->image();
    hint_at_leader(image, image.topic(id.topic_id), id.index, answer, response);
  }
  if (response.responses.empty() || response.responses.back().topic_id != id.topic_id)
    response.responses.push_back({id.topic_id});
  response.responses.back().partitions.push_back(std::move(answer));
}

int32_t lock_duration_ms(ShareSession& session) {
  return static_cast<int32_t>(sim::to_millis(session.settings.now().delivery.lock_duration));
}

void update_share_session(const ShareFetchRequest& request, ShareSession& session) {
  const bool is_opening = request.share_session_epoch == ShareSession::opening;
  for (const auto& [topic_id, partitions] : request.topics) {
    for (const ShareFetchRequest::Partition& partition : partitions) {
      const PartitionById id{topic_id, partition.partition_index};
      if (std::ranges::count(session.entries, id, &ShareSession::Entry::partition) == 0)
        session.entries.push_back({.partition = id, .must_answer = !is_opening});
    }
  }
  if (is_opening) return;
  // What the member holds in a partition that it forgets stays locked.
  const PartitionSet forgotten = to_partition_set(request.forgotten_topics_data);
  std::erase_if(session.entries, [&](const ShareSession::Entry& entry) { return forgotten.contains(entry.partition); });
}

// After its first answer, a session hears only of partitions with records or errors, and of the end of an error.
void leave_out_old_news(ShareSession& session, ShareAnswers& answers) {
  std::vector<ShareSession::Entry> with_records;
  for (ShareSession::Entry& entry : std::exchange(session.entries, {})) {
    const auto found = answers.find(entry.partition);
    const bool has_records = found != answers.end() && !found->second.records.empty();
    if (found != answers.end()) {
      const bool has_error = found->second.error_code != ErrorCode::none;
      if (!std::exchange(entry.must_answer, has_error) && !has_error && !has_records) answers.erase(found);
    }
    (has_records ? with_records : session.entries).push_back(entry);
  }
  session.entries.insert(session.entries.end(), with_records.begin(), with_records.end());
}

}  // namespace

ShareFetchResponse handle(Broker& broker, const RequestContext& context, const ShareFetchRequest& request) {
  if (const ErrorCode error = check_sharer(broker, request); error != ErrorCode::none) return {.error_code = error};
  const int32_t epoch = request.share_session_epoch;
  const Acknowledgements named = acknowledgements_in(request);
  const bool acknowledges = std::ranges::any_of(named, [](const auto& entry) { return !entry.second->empty(); });
  const bool wants_records =
      request.max_bytes != 0 || request.min_bytes != 0 || request.max_records != 0 || request.max_wait_ms != 0;
  if ((request.is_renew_ack && wants_records) || (acknowledges && epoch == ShareSession::opening))
    return {.error_code = ErrorCode::invalid_request};

  ShareLeader& leader = broker.shares->leader;
  const auto [session, error] = epoch == ShareSession::opening
                                    ? leader.open_session(*request.group_id, *request.member_id, context.connection_id)
                                    : leader.continue_session(*request.group_id, *request.member_id, epoch);
  if (error == ErrorCode::share_session_limit_reached)
    broker.host.sleep(sim::millis(request.max_wait_ms), sim::TimerKind::background);
  if (!session) return {.error_code = error};
  const int32_t next_epoch = session->next_epoch;
  const bool closes = epoch == ShareSession::closing;
  if (!closes) update_share_session(request, *session);

  AcknowledgementOutcomes outcomes;
  if (acknowledges) outcomes = begin_acknowledging(broker, *session, named, request.is_renew_ack);
  ShareAnswers answers;
  if (!closes && !request.is_renew_ack) answers = fetch_shares(broker, leader, *session, request);
  std::map<PartitionById, ErrorCode> acknowledged;
  for (const auto& [id, outcome] : outcomes) acknowledged[id] = outcome.wait();

  ShareFetchResponse response{.acquisition_lock_timeout_ms = lock_duration_ms(*session)};
  if (closes) {
    leader.close_session(*session);
  } else if (epoch != ShareSession::opening) {
    // Another connection has used the session meanwhile. What was acquired stays locked.
    if (session->next_epoch != next_epoch) {
      response.error_code = ErrorCode::invalid_share_session_epoch;
      answers.clear();
    }
    leave_out_old_news(*session, answers);
  }
  // Kafka fails as it counts the bytes of a topic without a name, after all else is done.
  const auto is_nameless = [](const auto& entry) { return entry.second.error_code == ErrorCode::unknown_topic_id; };
  if (std::ranges::any_of(answers, is_nameless)) return {.error_code = ErrorCode::unknown_server_error};
  for (const auto& [id, outcome] : acknowledged) answers[id].acknowledge_error_code = outcome;
  for (auto& [id, answer] : answers) add_share_answer(broker, id, std::move(answer), response);
  return response;
}

ShareAcknowledgeResponse handle(Broker& broker, const RequestContext& /*context*/,
                                const ShareAcknowledgeRequest& request) {
  if (const ErrorCode error = check_sharer(broker, request); error != ErrorCode::none) return {.error_code = error};
  ShareLeader& leader = broker.shares->leader;
  const auto [session, error] =
      leader.continue_session(*request.group_id, *request.member_id, request.share_session_epoch);
  if (!session) return {.error_code = error};

  ShareAcknowledgeResponse response{.acquisition_lock_timeout_ms = lock_duration_ms(*session)};
  for (const auto& [id, outcome] :
       begin_acknowledging(broker, *session, acknowledgements_in(request), request.is_renew_ack))
    add_share_answer(broker, id, {.error_code = outcome.wait()}, response);
  if (request.share_session_epoch == ShareSession::closing) leader.close_session(*session);
  return response;
}

}  // namespace klamm::broker
