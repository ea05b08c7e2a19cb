// One voter at work: Consensus joined to its timers, its disk and the other voters.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "broker/controller/raft/quorum_timeouts.h"
#include "broker/controller/raft/raft_store.h"
#include "broker/controller/raft/raft_wire.h"
#include "broker/node.h"
#include "protocol/messages/begin_quorum_epoch.h"
#include "protocol/messages/describe_quorum.h"
#include "protocol/messages/end_quorum_epoch.h"
#include "protocol/rpc/channel.h"

namespace klamm::broker::raft {

// Called on whichever fiber brought the change about. None may block.
class QuorumListener {
 public:
  virtual ~QuorumListener() = default;
  virtual void on_elected() = 0;
  virtual void on_deposed() = 0;
  // Only while leading, and before any observer can fetch the batch. A process hears of each batch once.
  virtual void on_commit(const Batch& batch) = 0;
  // Likewise, in place of batches that it has not heard of. An earlier leader has.
  virtual void on_commit(const Snapshot& snapshot) = 0;
  // The bytes of the snapshot that stands for both.
  virtual sim::Bytes fold(const Snapshot& snapshot, std::span<const Batch> after) = 0;
};

class Quorum {
 public:
  Quorum(sim::Host& host, const NodeConfig& config, QuorumListener& listener);

  Epoch epoch() const { return consensus_.epoch(); }
  const RaftLog& log() const { return consensus_.log(); }
  // `nobody` while none is known.
  NodeId leader() const { return consensus_.view().leader; }

  // For the leader. The batch must be of its epoch and continue its log. Never blocks.
  void append(const sim::Bytes& batch);
  // For the leader: waits until all that is in its log now is committed. False if it is deposed first.
  bool await_commit();
  // Stands for no more elections. A leader tells the others, so that they need not wait for a timeout.
  void shut_down();

  protocol::VoteResponse handle(const protocol::VoteRequest& request);
  protocol::FetchResponse handle(const protocol::FetchRequest& request);
  protocol::FetchSnapshotResponse handle(const protocol::FetchSnapshotRequest& request) const {
    return answer_fetch_snapshot(consensus_, request);
  }
  protocol::BeginQuorumEpochResponse handle(const protocol::BeginQuorumEpochRequest& request);
  protocol::EndQuorumEpochResponse handle(const protocol::EndQuorumEpochRequest& request);
  protocol::DescribeQuorumResponse handle(const protocol::DescribeQuorumRequest& request);

 private:
  struct Peer {
    Peer(sim::Host& host, const Voter& voter);

    NodeId id;
    protocol::Channel channel;
    // While leading: when it is told of the epoch again, unless it fetches before then.
    sim::PulseInstant announce_at;
    bool has_fetched = false;
    sim::Task task;
  };

  // Follows every step of consensus_.
  void settle();
  void report_commits();
  void take_snapshot_if_due();
  void begin_turn();
  void begin_leading();
  void save();
  void sync();
  void restart_timer(sim::Duration delay);
  sim::Duration role_timeout();
  void note_fetch_by(NodeId replica);
  void note_progress(NodeId replica, Offset log_end);

  void watch_timer();
  void flush_while_leading();
  void talk_to(Peer& peer);
  // Each returns whether the peer gave a useful answer.
  bool request_vote(Peer& peer, const VoteAsk& ask);
  bool fetch(Peer& leader);
  bool fetch_snapshot(Peer& leader, const FetchAsk& ask, LogPosition id);
  bool announce_epoch(Peer& peer);

  sim::Host& host_;
  const NodeConfig& config_;
  QuorumListener& listener_;
  QuorumTimeouts timeouts_;
  RaftStore store_;
  Consensus consensus_;

  uint64_t settled_turn_ = 0;
  Offset settled_end_ = 0;
  Offset reported_end_ = 0;
  Offset settled_commit_ = 0;
  bool leading_ = false;
  bool timed_out_ = false;
  bool stopping_ = false;

  sim::Signal turn_changed_;
  sim::Signal progressed_;  // the turn, the log's end or the high watermark
  sim::Signal timer_fired_;
  sim::Timer timer_;
  std::list<Peer> peers_;
  // While leading: each voter and observer at its last fetch.
  std::map<NodeId, protocol::DescribeQuorumResponse::Replica> progress_;
  sim::Task timer_task_;
  sim::Task flush_task_;
};

}  // namespace klamm::broker::raft
