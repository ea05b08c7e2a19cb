#include "broker/controller/raft/quorum.h"

#include <algorithm>

#include "protocol/error_reply.h"
#include "protocol/records/control.h"

namespace klamm::broker::raft {
namespace {

using protocol::ErrorCode;
using sim::TimerKind;

std::vector<NodeId> voter_ids(const NodeConfig& config) {
  std::vector<NodeId> ids;
  ids.reserve(config.voters.size());
  for (const Voter& voter : config.voters) ids.push_back(voter.id);
  return ids;
}

Consensus recover(const NodeConfig& config, RaftStore& store) {
  const ElectionState election = store.load_election();
  return {config.node_id, voter_ids(config), election, store.load_log()};
}

template <class Response>
Response epoch_response(Leadership asked, Leadership view) {
  Response response;
  auto& partition = add_partition(response);
  partition.error_code = asked.epoch < view.epoch ? ErrorCode::fenced_leader_epoch : ErrorCode::none;
  partition.leader_epoch = view.epoch;
  partition.leader_id = view.leader;
  return response;
}

}  // namespace

Quorum::Peer::Peer(sim::Host& host, const Voter& voter)
    : id(voter.id), channel(host, voter.address, {.client_id = "raft"}) {}

Quorum::Quorum(sim::Host& host, const NodeConfig& config, QuorumListener& listener)
    : host_(host),
      config_(config),
      listener_(listener),
      timeouts_(config.settings),
      store_(host.disk("metadata")),
      consensus_(recover(config, store_)),
      turn_changed_(host),
      progressed_(host),
      timer_fired_(host),
      timer_(host, TimerKind::timeout, [this] {
        timed_out_ = true;
        timer_fired_.notify();
      }) {
  // A lone voter has nobody to wait for, and in a new quorum there is no leader that standing could disturb.
  const bool is_first_of_new_quorum = consensus_.epoch() == 0 && config.voters.front().id == config.node_id;
  if (config.voters.size() == 1 || is_first_of_new_quorum) {
    timed_out_ = true;
  } else {
    restart_timer(role_timeout());
  }
  timer_task_ = host.spawn([this] { watch_timer(); });
  flush_task_ = host.spawn([this] { flush_while_leading(); });
  for (const Voter& voter : config.voters) {
    if (voter.id == config.node_id) continue;
    Peer& peer = peers_.emplace_back(host, voter);
    peer.task = host.spawn([this, &peer] { talk_to(peer); });
  }
}

void Quorum::settle() {
  save();
  if (settled_turn_ != consensus_.turn()) begin_turn();
  // A leader only appends, and the commit point never falls. That followers keep what is committed is no invariant
  // here: wiped disks can break it.
  KLAMM_ASSERT(!leading_ || settled_end_ <= log().end().offset);
  KLAMM_ASSERT(reported_end_ <= consensus_.high_watermark());
  if (settled_end_ != log().end().offset) {
    settled_end_ = log().end().offset;
    progressed_.notify();
  }
  if (leading_ && reported_end_ < consensus_.high_watermark()) report_commits();
  if (std::exchange(settled_commit_, consensus_.high_watermark()) != consensus_.high_watermark())
    take_snapshot_if_due();
}

void Quorum::report_commits() {
  if (reported_end_ < log().start().offset) listener_.on_commit(log().snapshot());
  for (const Batch& batch : log().read(reported_end_, consensus_.high_watermark())) listener_.on_commit(batch);
  reported_end_ = consensus_.high_watermark();
  progressed_.notify();
}

void Quorum::take_snapshot_if_due() {
  const std::span<const Batch> old = log().due_for_snapshot(consensus_.high_watermark());
  if (old.empty()) return;
  consensus_.log().compact({{old.back().epoch, old.back().end_offset}, listener_.fold(log().snapshot(), old)});
  save();
}

void Quorum::begin_turn() {
  settled_turn_ = consensus_.turn();
  restart_timer(role_timeout());
  turn_changed_.notify();
  progressed_.notify();
  if (std::exchange(leading_, consensus_.role() == Role::leader)) listener_.on_deposed();
  if (leading_) begin_leading();
}

void Quorum::begin_leading() {
  progress_.clear();
  for (Peer& peer : peers_) {
    peer.announce_at = host_.pulse_now();
    peer.has_fetched = false;
  }
  // Nothing that earlier leaders left counts as committed until a record of this epoch is.
  append(protocol::make_control_batch({.base_offset = log().end().offset, .leader_epoch = epoch()}, host_.calendar_ms(),
                                      protocol::ControlType::leader_change, ""));
  listener_.on_elected();
}

void Quorum::save() {
  try {
    store_.save(consensus_.election(), consensus_.log());
  } catch (const sim::DiskError&) {
    host_.exit(metadata_disk_failed);
  }
}

void Quorum::sync() {
  try {
    store_.sync();
  } catch (const sim::DiskError&) {
    host_.exit(metadata_disk_failed);
  }
}

void Quorum::append(const sim::Bytes& batch) {
  const protocol::BatchView view{batch.data()};
  Batch entry{view.leader_epoch(), view.base_offset(), view.next_offset(), batch};
  KLAMM_ASSERT(leading_ && entry.epoch == epoch());
  consensus_.log().append(std::move(entry));
  settle();
}

bool Quorum::await_commit() {
  const uint64_t turn = consensus_.turn();
  const Offset end = log().end().offset;
  while (turn == consensus_.turn() && consensus_.high_watermark() < end) progressed_.wait();
  return turn == consensus_.turn();
}

void Quorum::flush_while_leading() {
  LogPosition flushed;
  while (true) {
    while (!leading_ || flushed == log().end()) progressed_.wait();
    flushed = log().end();
    sync();
    consensus_.on_durable(flushed);
    settle();
  }
}

sim::Duration Quorum::role_timeout() {
  switch (consensus_.role()) {
    case Role::leader: return peers_.empty() ? sim::forever : timeouts_.fetch * 3 / 2;
    case Role::follower: return timeouts_.fetch;
    default: return host_.random().between(timeouts_.election, 2 * timeouts_.election);
  }
}

void Quorum::restart_timer(sim::Duration delay) {
  timed_out_ = false;
  timer_.arm(delay);
}

void Quorum::watch_timer() {
  while (true) {
    while (!timed_out_ || stopping_) timer_fired_.wait();
    consensus_.time_out();
    settle();
  }
}

// A leader stays only while a majority keeps fetching from it.
void Quorum::note_fetch_by(NodeId replica) {
  const auto peer = std::find_if(peers_.begin(), peers_.end(), [&](const Peer& other) { return other.id == replica; });
  if (peer == peers_.end()) return;
  peer->announce_at = host_.pulse_now() + timeouts_.fetch / 2;
  peer->has_fetched = true;
  const auto heard = std::count_if(peers_.begin(), peers_.end(), [](const Peer& other) { return other.has_fetched; });
  if (static_cast<size_t>(heard) + 1 < consensus_.majority()) return;
  for (Peer& other : peers_) other.has_fetched = false;
  restart_timer(role_timeout());
}

void Quorum::note_progress(NodeId replica, Offset log_end) {
  auto& progress = progress_[replica];
  progress.replica_id = replica;
  progress.log_end_offset = log_end;
  progress.last_fetch_timestamp = host_.calendar_ms();
  if (log_end >= log().end().offset) progress.last_caught_up_timestamp = progress.last_fetch_timestamp;
}

void Quorum::talk_to(Peer& peer) {
  int64_t failures = 0;
  while (true) {
    const uint64_t turn = consensus_.turn();
    bool answered = true;
    if (const std::optional<VoteAsk> ask = consensus_.vote_ask_for(peer.id)) {
      answered = request_vote(peer, *ask);
    } else if (consensus_.role() == Role::follower && consensus_.view().leader == peer.id) {
      answered = fetch(peer);
    } else if (!leading_) {
      turn_changed_.wait();
    } else if (host_.pulse_now() >= peer.announce_at) {
      answered = announce_epoch(peer);
    } else {
      turn_changed_.wait_for(peer.announce_at - host_.pulse_now(), TimerKind::background);
    }
    if (answered || turn != consensus_.turn()) {
      failures = 0;
    } else {
      turn_changed_.wait_for(controller_backoff.delay(failures++, host_.random()), TimerKind::background);
    }
  }
}

bool Quorum::request_vote(Peer& peer, const VoteAsk& ask) {
  const auto response = peer.channel.call(to_request(ask, config_.cluster_id), timeouts_.request);
  const std::optional<VoteAnswer> answer = response ? to_answer(*response) : std::nullopt;
  if (!answer) return false;
  consensus_.on_vote_answer(peer.id, ask, *answer);
  settle();
  return true;
}

bool Quorum::fetch(Peer& leader) {
  const FetchAsk ask = consensus_.fetch_ask();
  sync();
  const auto response = leader.channel.call(to_request(ask, timeouts_.fetch_wait), timeouts_.request);
  std::optional<FetchAnswer> answer = response ? to_answer(*response) : std::nullopt;
  if (!answer) return false;
  const std::optional<LogPosition> snapshot_id = answer->snapshot;
  const bool is_good = consensus_.on_fetch_answer(ask, std::move(*answer));
  if (is_good) restart_timer(timeouts_.fetch);
  settle();
  return is_good && (!snapshot_id || fetch_snapshot(leader, ask, *snapshot_id));
}

bool Quorum::fetch_snapshot(Peer& leader, const FetchAsk& ask, LogPosition id) {
  const auto response = leader.channel.call(to_request(ask, id), timeouts_.request);
  std::optional<Snapshot> snapshot = response ? to_snapshot(*response) : std::nullopt;
  if (!snapshot) return false;
  consensus_.on_snapshot(ask, std::move(*snapshot));
  settle();
  return true;
}

bool Quorum::announce_epoch(Peer& peer) {
  const uint64_t turn = consensus_.turn();
  protocol::BeginQuorumEpochRequest request;
  request.cluster_id = config_.cluster_id;
  request.voter_id = peer.id;
  auto& announced = add_partition(request);
  announced.leader_id = config_.node_id;
  announced.leader_epoch = epoch();
  const auto response = peer.channel.call(request, timeouts_.request);
  const auto* partition = response ? only_partition(response->topics) : nullptr;
  if (!partition) return false;
  if (turn == consensus_.turn()) peer.announce_at = host_.pulse_now() + timeouts_.fetch / 2;
  consensus_.observe({partition->leader_epoch, partition->leader_id});
  settle();
  return true;
}

void Quorum::shut_down() {
  stopping_ = true;
  if (!leading_) return;
  protocol::EndQuorumEpochRequest request;
  request.cluster_id = config_.cluster_id;
  auto& ended = add_partition(request);
  ended.leader_id = config_.node_id;
  ended.leader_epoch = epoch();
  for (const NodeId successor : consensus_.successors()) ended.preferred_candidates.push_back({successor, {}});
  consensus_.time_out();
  settle();
  for (Peer& peer : peers_) {
    peer.task.cancel();
    peer.channel.close();
    peer.task = host_.spawn([this, &peer, request] { peer.channel.call(request, timeouts_.request); });
  }
  for (Peer& peer : peers_) peer.task.join();
}

protocol::VoteResponse Quorum::handle(const protocol::VoteRequest& request) {
  const std::optional<VoteAsk> ask = to_ask(request);
  if (!ask) return protocol::error_response(request, ErrorCode::invalid_request);
  const VoteAnswer answer = consensus_.on_vote(*ask);
  settle();
  return to_response(answer);
}

protocol::FetchResponse Quorum::handle(const protocol::FetchRequest& request) {
  const std::optional<FetchAsk> ask = to_ask(request);
  if (!ask) return protocol::error_response(request, ErrorCode::invalid_request);
  consensus_.on_fetch(*ask);
  settle();
  FetchAnswer answer = consensus_.answer_fetch(*ask);
  if (answer.served) note_fetch_by(ask->replica);
  if (answer.is_in_line()) note_progress(ask->replica, ask->log_end.offset);
  const sim::PulseInstant until = host_.pulse_now() + sim::millis(request.max_wait_ms);
  while (answer.is_in_line() && answer.batches.empty() && host_.pulse_now() < until) {
    progressed_.wait_for(until - host_.pulse_now(), TimerKind::background);
    answer = consensus_.answer_fetch(*ask);
  }
  return to_response(*ask, answer);
}

protocol::BeginQuorumEpochResponse Quorum::handle(const protocol::BeginQuorumEpochRequest& request) {
  const auto* partition = only_partition(request.topics);
  if (!partition) return protocol::error_response(request, ErrorCode::invalid_request);
  const Leadership announced{partition->leader_epoch, partition->leader_id};
  consensus_.observe(announced);
  settle();
  return epoch_response<protocol::BeginQuorumEpochResponse>(announced, consensus_.view());
}

protocol::EndQuorumEpochResponse Quorum::handle(const protocol::EndQuorumEpochRequest& request) {
  const auto* partition = only_partition(request.topics);
  if (!partition) return protocol::error_response(request, ErrorCode::invalid_request);
  const Leadership resigned{partition->leader_epoch, partition->leader_id};
  consensus_.on_resignation(resigned);
  settle();
  if (consensus_.role() == Role::unattached && epoch() == resigned.epoch) {
    // The best successor stands at once, and each after it a little later.
    sim::Duration delay{0};
    for (const auto& successor : partition->preferred_candidates) {
      if (successor.candidate_id == config_.node_id) break;
      delay = std::min(std::max(2 * delay, controller_backoff.initial), timeouts_.election_backoff_max);
    }
    restart_timer(delay);
  }
  return epoch_response<protocol::EndQuorumEpochResponse>(resigned, consensus_.view());
}

protocol::DescribeQuorumResponse Quorum::handle(const protocol::DescribeQuorumRequest& request) {
  if (!only_partition(request.topics) || request.topics[0].topic_name != metadata_topic) {
    return {ErrorCode::unknown_topic_or_partition};
  }
  if (!leading_) return {ErrorCode::not_controller};
  note_progress(config_.node_id, log().end().offset);
  protocol::DescribeQuorumResponse response;
  auto& quorum = add_partition(response);
  quorum.leader_id = config_.node_id;
  quorum.leader_epoch = epoch();
  quorum.high_watermark = consensus_.high_watermark();
  auto unlisted = progress_;
  for (const auto& [id, address] : config_.voters) {
    const auto heard = unlisted.extract(id);
    quorum.current_voters.push_back({.replica_id = id, .log_end_offset = protocol::no_offset});
    if (heard) quorum.current_voters.back() = heard.mapped();
    response.nodes.push_back({id, {{"CONTROLLER", address.host, static_cast<uint16_t>(address.port)}}});
  }
  for (const auto& [id, observer] : unlisted) quorum.observers.push_back(observer);
  return response;
}

}  // namespace klamm::broker::raft
