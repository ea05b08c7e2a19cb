#include "clients/share/share_sessions.h"

#include <algorithm>
#include <set>

#include "protocol/messages/share_acknowledge.h"

namespace klamm::clients {

using protocol::ErrorCode;
using protocol::NodeId;
using protocol::ShareAcknowledgeRequest;
using protocol::ShareAcknowledgeResponse;
using protocol::ShareFetchRequest;
using protocol::ShareFetchResponse;

namespace {

constexpr int32_t new_share_session = 0;
constexpr int32_t last_of_share_session = -1;

template <class Topic>
Topic& entry_with_id(std::vector<Topic>& topics, const protocol::Uuid& id) {
  if (topics.empty() || topics.back().topic_id != id) topics.emplace_back().topic_id = id;
  return topics.back();
}

// Returns whether any is a renewal.
template <class Topic>
bool list_partitions(const std::map<SharePartition, AcknowledgedOffsets>& partitions, std::vector<Topic>& topics) {
  bool renews = false;
  for (const auto& [partition, offsets] : partitions) {
    auto& entry = entry_with_id(topics, partition.topic_id).partitions.emplace_back();
    entry.partition_index = partition.name.partition;
    std::vector<protocol::AcknowledgementBatch>& batches = entry.acknowledgement_batches;
    for (const auto& [offset, type] : offsets) {
      renews |= type == AcknowledgeType::renew;
      if (batches.empty() || batches.back().last_offset + 1 != offset || batches.back().acknowledge_types[0] != type)
        batches.push_back({offset, offset, {type}});
      batches.back().last_offset = offset;
    }
  }
  return renews;
}

// What a response's partition stands for, among those that the client knows.
const SharePartition* find_answered(const std::set<SharePartition>& known, const protocol::Uuid& topic_id,
                                    protocol::PartitionIndex index) {
  const auto of_topic = known.lower_bound({topic_id, {}});
  if (of_topic == known.end() || of_topic->topic_id != topic_id) return nullptr;
  const auto found = known.find({topic_id, {of_topic->name.topic, index}});
  return found != known.end() ? &*found : nullptr;
}

bool ends_share_session(ErrorCode error) {
  return error == ErrorCode::share_session_not_found || error == ErrorCode::invalid_share_session_epoch ||
         error == ErrorCode::share_session_limit_reached || error == ErrorCode::network_exception;
}

bool is_of_former_leader(ErrorCode error) {
  return error == ErrorCode::not_leader_or_follower || error == ErrorCode::fenced_leader_epoch ||
         error == ErrorCode::unknown_topic_or_partition || error == ErrorCode::unknown_topic_id;
}

}  // namespace

struct ShareSessions::Commit {
  int64_t number;
  Deadline deadline;
  ByPartition offsets{};
  bool closes = false;
  int64_t failures = 0;
};

struct ShareSessions::Session {
  Session(ConsumerContext& context, NodeId leader)
      : node(leader),
        fetch_backoff(context.timer(sim::TimerKind::background)),
        commit_backoff(context.timer(sim::TimerKind::deadline)) {}

  void note_answer(ErrorCode error) {
    epoch = ends_share_session(error) ? new_share_session : epoch == INT32_MAX ? 1 : epoch + 1;
  }

  NodeId node;
  int32_t epoch = new_share_session;
  bool is_busy = false;
  std::set<SharePartition> partitions;  // as the broker has them
  std::set<SharePartition> ever_named;
  ByPartition for_next_fetch;
  ByPartition in_fetch;
  std::deque<Commit> commits;
  sim::Timer fetch_backoff;
  sim::Timer commit_backoff;
};

ShareSessions::ShareSessions(ConsumerContext& context, const ShareConfig& config, const std::string& member_id)
    : context_(context), config_(config), member_id_(member_id) {}

ShareSessions::~ShareSessions() = default;

ShareSessions::Session& ShareSessions::session(NodeId node) {
  std::unique_ptr<Session>& known = sessions_[node];
  if (!known) known = std::make_unique<Session>(context_, node);
  return *known;
}

bool ShareSessions::has_moved(const SharePartition& partition, NodeId from) {
  const NodeId leader = context_.subscriptions.state(partition.name).leader_in_metadata().node;
  return leader != protocol::no_node && leader != from;
}

void ShareSessions::settle(const SharePartition& partition, AcknowledgedOffsets offsets, ErrorCode error,
                           int64_t commit) {
  results_.push_back({partition, std::move(offsets), std::nullopt, commit});
  if (error == ErrorCode::none) return;
  const std::string_view name = results_.back().error.emplace(error).name();
  context_.host.emit(protocol::events::CommitFailed{context_.id, context_.host.intern(name)});
}

void ShareSessions::settle_all(ByPartition& all, ErrorCode error, int64_t commit) {
  for (const auto& [partition, offsets] : std::exchange(all, {})) settle(partition, offsets, error, commit);
}

void ShareSessions::fetch(const std::vector<Acknowledgements>& acknowledgements) {
  for (const Acknowledgements& each : acknowledgements) {
    AcknowledgedOffsets& waiting = session(each.node).for_next_fetch[each.partition];
    for (const auto& [offset, type] : each.offsets) waiting[offset] = type;
  }
  if (!std::exchange(wants_records_, true) || !acknowledgements.empty()) context_.network.stir();
}

int64_t ShareSessions::commit(const std::vector<Acknowledgements>& acknowledgements, const Deadline& deadline) {
  const int64_t number = ++commits_;
  for (const Acknowledgements& each : acknowledgements) {
    if (has_moved(each.partition, each.node)) {
      settle(each.partition, each.offsets, ErrorCode::not_leader_or_follower, number);
      continue;
    }
    std::deque<Commit>& commits = session(each.node).commits;
    if (commits.empty() || commits.back().number != number) commits.push_back({number, deadline});
    commits.back().offsets[each.partition].insert(each.offsets.begin(), each.offsets.end());
    context_.network.stir();
  }
  return number;
}

void ShareSessions::close(const std::vector<Acknowledgements>& acknowledgements, const Deadline& deadline) {
  closing_ = true;
  std::vector<Acknowledgements> all = acknowledgements;
  for (auto& [node, each] : sessions_) {
    for (const auto& [partition, offsets] : std::exchange(each->for_next_fetch, {}))
      all.push_back({node, partition, offsets});
  }
  const int64_t number = commit(all, deadline);
  for (auto& [node, each] : sessions_) {
    if (each->commits.empty() || each->commits.back().number != number) each->commits.push_back({number, deadline});
    each->commits.back().closes = true;
  }
  context_.network.stir();
}

bool ShareSessions::has_commits() const {
  return std::ranges::any_of(sessions_, [](const auto& entry) { return !entry.second->commits.empty(); });
}

void ShareSessions::tend() {
  for (auto& [node, each] : sessions_) {
    while (!each->commits.empty() && !each->is_busy && !each->commit_backoff.armed()) send_commit(*each);
  }
  if (wants_records_ && !closing_ && !has_commits()) send_fetches();
}

void ShareSessions::send_fetches() {
  std::map<NodeId, std::vector<SharePartition>> wanted;
  PartitionState* first_of_source = nullptr;
  for (PartitionState* partition : context_.subscriptions.assigned()) {
    const NodeId leader = partition->leader_in_metadata().node;
    if (context_.network.metadata().find_node(leader) == nullptr || partition->topic->id.is_zero()) {
      context_.network.request_metadata();
      continue;
    }
    if (const Session& at = session(leader); at.is_busy || at.fetch_backoff.armed()) continue;
    wanted[leader].push_back({partition->topic->id, partition->id});
    if (config_.limits_records && sole_source_ == protocol::no_node) {
      sole_source_ = leader;
      first_of_source = partition;
    }
  }
  if (first_of_source != nullptr) context_.subscriptions.move_to_end(*first_of_source);
  for (auto& [node, each] : sessions_) {
    if (!each->is_busy && !each->fetch_backoff.armed() && (wanted.contains(node) || !each->for_next_fetch.empty()))
      send_fetch(*each, wanted[node]);
  }
}

void ShareSessions::send_fetch(Session& session, const std::vector<SharePartition>& wanted) {
  const Node* node = context_.network.metadata().find_node(session.node);
  if (node == nullptr) return;
  const bool is_new = session.epoch == new_share_session;
  for (auto& [partition, offsets] : std::exchange(session.for_next_fetch, {})) {
    if (has_moved(partition, session.node)) {
      settle(partition, std::move(offsets), ErrorCode::not_leader_or_follower, 0);
    } else if (is_new) {
      // The broker has released the records along with the session.
      settle(partition, std::move(offsets), ErrorCode::invalid_share_session_epoch, 0);
    } else {
      session.in_fetch.emplace(partition, std::move(offsets));
    }
  }
  if (wanted.empty() && session.in_fetch.empty()) return;

  ShareFetchRequest request{.group_id = context_.config.group_id,
                            .member_id = member_id_,
                            .share_session_epoch = session.epoch,
                            .max_bytes = 0,
                            .share_acquire_mode = static_cast<int8_t>(config_.limits_records ? 1 : 0)};
  const std::set<SharePartition> next{wanted.begin(), wanted.end()};
  ByPartition named = session.in_fetch;
  if (is_new) session.partitions.clear();
  for (const SharePartition& partition : next) {
    if (session.partitions.insert(partition).second) named.try_emplace(partition);
  }
  // The broker adds to the session whatever a request names, unless it also says to forget it.
  for (const auto& [partition, offsets] : named) session.partitions.insert(partition);
  for (const SharePartition& partition : session.partitions) {
    if (!next.contains(partition))
      entry_with_id(request.forgotten_topics_data, partition.topic_id).partitions.push_back(partition.name.partition);
  }
  session.partitions = next;
  session.ever_named.insert(next.begin(), next.end());
  request.is_renew_ack = list_partitions(named, request.topics);

  const bool is_passed_over = config_.limits_records && sole_source_ != session.node;
  if (is_passed_over && request.topics.empty() && request.forgotten_topics_data.empty()) return;
  if (!is_passed_over && !request.is_renew_ack) {
    const ConsumerConfig& config = context_.config;
    request.max_wait_ms = sim::to_millis(std::max(config.fetch_max_wait, shortest_wait));
    request.min_bytes = config.fetch_min_bytes;
    request.max_bytes = config.fetch_max_bytes;
    request.max_records = request.batch_size = static_cast<int32_t>(config.max_poll_records);
  }
  session.is_busy = true;
  context_.network.send(*node, std::move(request),
                        [this, &session](const ClientResponse& response) { receive_fetch(session, response); });
}

template <class Response>
void ShareSessions::follow_hint(const SharePartition& partition, const typename Response::Partition& answer,
                                const Response& response) {
  for (const auto& endpoint : response.node_endpoints) {
    if (endpoint.node_id != answer.current_leader.leader_id || !is_of_former_leader(answer.error_code)) continue;
    context_.network.metadata().follow_hint(
        *context_.subscriptions.state(partition.name).topic, partition.name.partition,
        {endpoint.node_id, {endpoint.host, endpoint.port}}, answer.current_leader.leader_epoch);
  }
}

void ShareSessions::receive_fetch(Session& session, const ClientResponse& response) {
  session.is_busy = false;
  if (sole_source_ == session.node) sole_source_ = protocol::no_node;
  const auto answer = response.answered() ? response.as<ShareFetchResponse>() : ShareFetchResponse{};
  const ErrorCode error = response.answered() ? context_.noted(answer.error_code) : ErrorCode::network_exception;
  session.note_answer(error);
  bool has_failed = error != ErrorCode::none;
  if (has_failed) settle_all(session.in_fetch, error, 0);
  if (answer.acquisition_lock_timeout_ms > 0) lock_duration_ = sim::millis(answer.acquisition_lock_timeout_ms);
  for (const ShareFetchResponse::Topic& topic : answer.responses) {
    for (const ShareFetchResponse::Partition& part : topic.partitions) {
      const SharePartition* partition = find_answered(session.ever_named, topic.topic_id, part.partition_index);
      if (partition == nullptr) continue;
      if (auto carried = session.in_fetch.extract(*partition))
        settle(*partition, std::move(carried.mapped()), context_.noted(part.acknowledge_error_code), 0);
      follow_hint(*partition, part, answer);
      has_failed |= !take_records(session, *partition, part);
    }
  }
  settle_all(session.in_fetch, ErrorCode::invalid_record_state, 0);
  // Java asks again at once, and spins until its metadata has caught up.
  if (has_failed) session.fetch_backoff.arm(context_.config.fetch_error_backoff);
}

// False if the partition has an error.
bool ShareSessions::take_records(const Session& session, const SharePartition& partition,
                                 const ShareFetchResponse::Partition& answer) {
  const ErrorCode error = context_.noted(answer.error_code);
  if (error == ErrorCode::none) {
    if (answer.acquired_records.empty()) return true;
    wants_records_ = false;
    acquired_.push_back({session.node, partition, error,
                         acquired_in(answer, context_.subscriptions.state(partition.name), context_.config.check_crcs,
                                     context_.host.now())});
    return true;
  }
  if (is_of_former_leader(error) || error == ErrorCode::replica_not_available ||
      error == ErrorCode::kafka_storage_error || error == ErrorCode::offset_not_available ||
      error == ErrorCode::inconsistent_topic_id) {
    context_.network.request_metadata();
  } else if (error != ErrorCode::unknown_leader_epoch && error != ErrorCode::unknown_server_error &&
             std::ranges::count(acquired_, error, &AcquiredRecords::error) == 0) {
    acquired_.push_back({session.node, partition, error});
  }
  return false;
}

void ShareSessions::send_commit(Session& session) {
  Commit& commit = session.commits.front();
  const Node* node = context_.network.metadata().find_node(session.node);
  const bool is_overdue = commit.failures > 0 && context_.network.expired(commit.deadline);
  if (is_overdue || node == nullptr || session.epoch == new_share_session) {
    settle_all(commit.offsets, is_overdue ? ErrorCode::request_timed_out : ErrorCode::share_session_not_found,
               commit.number);
    session.commits.pop_front();
    return context_.network.stir();
  }
  ShareAcknowledgeRequest request{.group_id = context_.config.group_id,
                                  .member_id = member_id_,
                                  .share_session_epoch = commit.closes ? last_of_share_session : session.epoch};
  request.is_renew_ack = list_partitions(commit.offsets, request.topics);
  session.is_busy = true;
  context_.network.send(*node, std::move(request),
                        [this, &session](const ClientResponse& response) { receive_commit(session, response); },
                        {.timer = sim::TimerKind::deadline});
}

void ShareSessions::receive_commit(Session& session, const ClientResponse& response) {
  session.is_busy = false;
  Commit& commit = session.commits.front();
  const auto answer = response.answered() ? response.as<ShareAcknowledgeResponse>() : ShareAcknowledgeResponse{};
  const ErrorCode error = response.answered() ? context_.noted(answer.error_code) : ErrorCode::network_exception;
  session.note_answer(commit.closes ? ErrorCode::share_session_not_found : error);
  const auto is_worth_retrying = [&](ErrorCode code) {
    return response.answered() && !commit.closes && protocol::is_retriable(code) && !is_of_former_leader(code);
  };
  ByPartition again;
  if (is_worth_retrying(error)) again = std::exchange(commit.offsets, {});
  for (const ShareAcknowledgeResponse::Topic& topic : answer.responses) {
    for (const ShareAcknowledgeResponse::Partition& part : topic.partitions) {
      const SharePartition* partition = find_answered(session.ever_named, topic.topic_id, part.partition_index);
      if (partition == nullptr || !commit.offsets.contains(*partition)) continue;
      auto carried = commit.offsets.extract(*partition);
      follow_hint(*partition, part, answer);
      if (is_worth_retrying(context_.noted(part.error_code))) {
        again.insert(std::move(carried));
      } else {
        settle(*partition, std::move(carried.mapped()), part.error_code, commit.number);
      }
    }
  }
  settle_all(commit.offsets, error != ErrorCode::none ? error : ErrorCode::invalid_record_state, commit.number);
  if (again.empty()) return session.commits.pop_front();
  commit.offsets = std::move(again);
  session.commit_backoff.arm(context_.config.retry_backoff.delay(commit.failures++, context_.host.random()));
}

}  // namespace klamm::clients
