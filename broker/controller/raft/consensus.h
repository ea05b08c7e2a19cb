// The rules of Kafka's Raft (KIP-595, with KIP-996's pre-vote) for one voter, free of time, disk and network.
// Followers pull: a fetch is both the request for more and the acknowledgement of what came before.
//
// The caller must make election() durable before any message leaves the node, and log() before a fetch does.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "broker/controller/raft/raft_log.h"

namespace klamm::broker::raft {

inline constexpr NodeId nobody = -1;

enum class Role : uint8_t {
  unattached,  // knows no leader
  follower,
  prospective,  // asks whether it could win, without disturbing the epoch
  candidate,
  leader,
};

// What a voter must remember across a crash, beside its log.
struct ElectionState {
  Epoch epoch = 0;
  NodeId voted_for = nobody;

  bool operator==(const ElectionState&) const = default;
};

// Every answer carries the answerer's view.
struct Leadership {
  Epoch epoch = 0;
  NodeId leader = nobody;

  bool operator==(const Leadership&) const = default;
};

struct VoteAsk {
  NodeId candidate = nobody;
  Epoch epoch = 0;
  LogPosition log_end;
  bool pre_vote = false;
};

struct VoteAnswer {
  Leadership view;
  bool granted = false;
};

struct FetchAsk {
  NodeId replica = nobody;
  Epoch epoch = 0;
  LogPosition log_end;

  bool operator==(const FetchAsk&) const = default;
};

struct FetchAnswer {
  Leadership view;
  bool served = false;  // by a leader
  std::optional<LogPosition> diverging;
  std::optional<LogPosition> snapshot;  // to be fetched first, as the log no longer reaches back so far
  Offset high_watermark = 0;
  std::vector<Batch> batches;

  // Whether the asker's log is a beginning of the leader's.
  bool is_in_line() const { return served && !diverging && !snapshot; }
};

class Consensus {
 public:
  Consensus(NodeId self, const std::vector<NodeId>& voters, ElectionState election, RaftLog log);

  Role role() const { return role_; }
  Epoch epoch() const { return election_.epoch; }
  Leadership view() const { return {election_.epoch, leader_}; }
  const ElectionState& election() const { return election_; }
  const RaftLog& log() const { return log_; }
  RaftLog& log() { return log_; }
  Offset high_watermark() const { return high_watermark_; }
  size_t majority() const { return voters_.size() / 2 + 1; }
  // Rises with each change of role and each vote given: whenever the election timer starts anew.
  uint64_t turn() const { return turn_; }

  // The election or fetch timer has run out. A leader that has lost its majority resigns.
  void time_out();
  // Learns of an epoch or its leader, from an answer or from BeginQuorumEpoch.
  void observe(Leadership other);
  // EndQuorumEpoch.
  void on_resignation(Leadership resigned);

  // None unless this node is standing and `voter` has not answered yet.
  std::optional<VoteAsk> vote_ask_for(NodeId voter) const;
  VoteAnswer on_vote(const VoteAsk& ask);
  void on_vote_answer(NodeId voter, const VoteAsk& ask, const VoteAnswer& answer);

  FetchAsk fetch_ask() const { return {self_, election_.epoch, log_.end()}; }
  // Counts a voter's progress.
  void on_fetch(const FetchAsk& ask);
  // Voters get everything; observers only what is committed, so that they never have to truncate.
  FetchAnswer answer_fetch(const FetchAsk& ask) const;
  // Returns whether it was a good answer from the current leader.
  bool on_fetch_answer(const FetchAsk& ask, FetchAnswer answer);

  // The snapshot that the answer to `ask` named.
  void on_snapshot(const FetchAsk& ask, Snapshot snapshot);
  bool serves(const FetchAsk& ask) const;

  // This node's own log is durable up to `end`.
  void on_durable(LogPosition end);
  // The other voters, the most caught up first.
  std::vector<NodeId> successors() const;

 private:
  enum class Vote : uint8_t { unknown, granted, refused };
  struct Member {
    NodeId id = nobody;
    Vote vote = Vote::unknown;
    Offset log_end = 0;
  };

  void become(Role role, NodeId leader);
  void stand(Role role);
  void count_votes();
  void give_up_standing();
  void advance_high_watermark();
  bool leads(Epoch epoch) const { return role_ == Role::leader && epoch == election_.epoch; }
  bool lies_before_start(LogPosition other) const;
  std::optional<LogPosition> divergence(LogPosition other) const;
  Member* member(NodeId id);
  const Member* member(NodeId id) const;

  NodeId self_;
  std::vector<Member> voters_;
  ElectionState election_;
  RaftLog log_;
  Role role_ = Role::unattached;
  NodeId leader_ = nobody;
  bool has_fetched_ = false;
  Offset epoch_start_ = 0;
  Offset high_watermark_ = 0;
  uint64_t turn_ = 0;
};

}  // namespace klamm::broker::raft
