#include "broker/controller/raft/consensus.h"

#include <algorithm>
#include <utility>

#include "sim/defect.h"

namespace klamm::broker::raft {

Consensus::Consensus(NodeId self, const std::vector<NodeId>& voters, ElectionState election, RaftLog log)
    : self_(self), election_(election), log_(std::move(log)) {
  for (const NodeId id : voters) voters_.emplace_back().id = id;
  // The operating system may have written the log back before the election state.
  if (log_.end().epoch > election_.epoch) election_ = {log_.end().epoch, nobody};
}

const Consensus::Member* Consensus::member(NodeId id) const {
  const auto found = std::find_if(voters_.begin(), voters_.end(), [&](const Member& voter) { return voter.id == id; });
  return found == voters_.end() ? nullptr : &*found;
}

Consensus::Member* Consensus::member(NodeId id) { return const_cast<Member*>(std::as_const(*this).member(id)); }

void Consensus::become(Role role, NodeId leader) {
  KLAMM_ASSERT((role == Role::leader) == (leader == self_));
  KLAMM_ASSERT(role != Role::follower || member(leader));
  KLAMM_ASSERT(role != Role::leader || (role_ == Role::candidate && election_.voted_for == self_));
  role_ = role;
  leader_ = leader;
  has_fetched_ = false;
  for (Member& voter : voters_) voter = {voter.id, Vote::unknown, 0};
  ++turn_;
}

void Consensus::time_out() {
  // Only damage or a forged request leads to the last epoch, after which there is none to stand in.
  if (role_ == Role::leader || election_.epoch == INT32_MAX) {
    become(Role::unattached, nobody);
  } else if (role_ == Role::prospective) {
    give_up_standing();
  } else {
    stand(Role::prospective);
  }
}

void Consensus::stand(Role role) {
  if (role == Role::candidate) election_ = {election_.epoch + 1, self_};
  become(role, role == Role::candidate ? nobody : leader_);
  member(self_)->vote = Vote::granted;
  count_votes();
}

void Consensus::give_up_standing() { become(leader_ == nobody ? Role::unattached : Role::follower, leader_); }

void Consensus::count_votes() {
  const auto count = [&](Vote vote) {
    return static_cast<size_t>(
        std::count_if(voters_.begin(), voters_.end(), [&](const Member& voter) { return voter.vote == vote; }));
  };
  if (count(Vote::granted) < majority()) {
    if (role_ == Role::prospective && count(Vote::refused) >= majority()) give_up_standing();
  } else if (role_ == Role::prospective) {
    stand(Role::candidate);
  } else {
    become(Role::leader, self_);
    epoch_start_ = log_.end().offset;
  }
}

void Consensus::observe(Leadership other) {
  // Others may still name this node as the leader of an epoch that it has given up or crashed in.
  const NodeId leader = other.leader == self_ || !member(other.leader) ? nobody : other.leader;
  if (other.epoch > election_.epoch) {
    election_ = {other.epoch, nobody};
    become(leader == nobody ? Role::unattached : Role::follower, leader);
  } else if (other.epoch == election_.epoch && leader != nobody && leader_ == nobody) {
    become(Role::follower, leader);
  }
}

void Consensus::on_resignation(Leadership resigned) {
  observe(resigned);
  if (view() == resigned && role_ != Role::leader) become(Role::unattached, nobody);
}

std::optional<VoteAsk> Consensus::vote_ask_for(NodeId voter) const {
  if (role_ != Role::prospective && role_ != Role::candidate) return std::nullopt;
  if (member(voter)->vote != Vote::unknown) return std::nullopt;
  return VoteAsk{self_, election_.epoch, log_.end(), role_ == Role::prospective};
}

VoteAnswer Consensus::on_vote(const VoteAsk& ask) {
  if (!member(ask.candidate)) return {view(), false};
  observe({ask.epoch, nobody});
  if (ask.epoch < election_.epoch || ask.log_end < log_.end()) return {view(), false};
  if (ask.pre_vote) return {view(), role_ != Role::leader && !has_fetched_};
  if (election_.voted_for == nobody && leader_ == nobody) {
    election_.voted_for = ask.candidate;
    become(Role::unattached, nobody);
  }
  return {view(), election_.voted_for == ask.candidate};
}

void Consensus::on_vote_answer(NodeId voter, const VoteAsk& ask, const VoteAnswer& answer) {
  // A voter that grants a pre-vote has lost touch with the leader it names, so that is no reason to follow it.
  observe(answer.granted ? Leadership{answer.view.epoch, nobody} : answer.view);
  if (ask.epoch != election_.epoch || role_ != (ask.pre_vote ? Role::prospective : Role::candidate)) return;
  member(voter)->vote = answer.granted ? Vote::granted : Vote::refused;
  count_votes();
}

bool Consensus::lies_before_start(LogPosition other) const {
  const LogPosition start = log_.start();
  return other.offset < start.offset || other.epoch < start.epoch;
}

std::optional<LogPosition> Consensus::divergence(LogPosition other) const {
  if (other.offset == 0) return std::nullopt;
  const LogPosition own = log_.end_of(other.epoch);
  if (own.epoch == other.epoch && own.offset >= other.offset) return std::nullopt;
  return own;
}

bool Consensus::serves(const FetchAsk& ask) const {
  // An observer holds only committed records, which every later leader has too.
  return member(ask.replica) ? leads(ask.epoch) : role_ == Role::leader && ask.epoch <= election_.epoch;
}

void Consensus::on_fetch(const FetchAsk& ask) {
  Member* voter = member(ask.replica);
  if (!voter || !serves(ask) || lies_before_start(ask.log_end) || divergence(ask.log_end)) return;
  voter->log_end = ask.log_end.offset;
  advance_high_watermark();
}

FetchAnswer Consensus::answer_fetch(const FetchAsk& ask) const {
  FetchAnswer answer;
  answer.view = view();
  answer.served = serves(ask);
  if (!answer.served) return answer;
  answer.high_watermark = high_watermark_;
  if (lies_before_start(ask.log_end)) {
    answer.snapshot = log_.start();
    return answer;
  }
  answer.diverging = divergence(ask.log_end);
  if (answer.diverging) return answer;
  const auto batches = log_.read(ask.log_end.offset, member(ask.replica) ? log_.end().offset : high_watermark_);
  answer.batches.assign(batches.begin(), batches.end());
  return answer;
}

bool Consensus::on_fetch_answer(const FetchAsk& ask, FetchAnswer answer) {
  observe(answer.view);
  if (!answer.served || role_ != Role::follower || ask != fetch_ask()) return false;
  has_fetched_ = true;
  if (answer.snapshot) return true;
  if (answer.diverging) {
    log_.truncate_to(std::min(answer.diverging->offset, log_.end_of(answer.diverging->epoch).offset));
    return true;
  }
  for (Batch& batch : answer.batches) {
    if (log_.accepts(batch)) log_.append(std::move(batch));
  }
  KLAMM_ASSERT(log_.end().epoch <= election_.epoch);
  high_watermark_ = std::max(high_watermark_, std::min(answer.high_watermark, log_.end().offset));
  return true;
}

void Consensus::on_snapshot(const FetchAsk& ask, Snapshot snapshot) {
  if (role_ != Role::follower || ask != fetch_ask()) return;
  KLAMM_ASSERT(snapshot.end.epoch <= election_.epoch);
  high_watermark_ = std::max(high_watermark_, snapshot.end.offset);
  log_.reset(std::move(snapshot));
}

void Consensus::on_durable(LogPosition end) {
  if (!leads(end.epoch)) return;
  member(self_)->log_end = end.offset;
  advance_high_watermark();
}

void Consensus::advance_high_watermark() {
  KLAMM_ASSERT(role_ == Role::leader);
  for (const Member& voter : voters_) {
    KLAMM_ASSERT(voter.log_end <= log_.end().offset);
    // Counting copies commits only records of this epoch; older ones are committed along with them.
    if (voter.log_end <= std::max(high_watermark_, epoch_start_)) continue;
    const auto copies = std::count_if(voters_.begin(), voters_.end(),
                                      [&](const Member& other) { return other.log_end >= voter.log_end; });
    if (static_cast<size_t>(copies) >= majority()) high_watermark_ = voter.log_end;
  }
}

std::vector<NodeId> Consensus::successors() const {
  std::vector<NodeId> others;
  for (const Member& voter : voters_) {
    if (voter.id != self_) others.push_back(voter.id);
  }
  std::sort(others.begin(), others.end(), [&](NodeId left, NodeId right) {
    return std::pair{-member(left)->log_end, left} < std::pair{-member(right)->log_end, right};
  });
  return others;
}

}  // namespace klamm::broker::raft
