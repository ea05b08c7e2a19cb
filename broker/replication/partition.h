// A partition that this broker hosts, or did. As leader it keeps the ISR and moves the high watermark.
//
// Once made, it lasts as long as the process: a pointer to it survives any blocking call, though its role and log may
// not.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "broker/broker.h"
#include "broker/log/log.h"
#include "broker/metadata/records.h"
#include "broker/replication/replica.h"
#include "broker/replication/replication_config.h"
#include "protocol/messages/alter_partition.h"
#include "protocol/messages/fetch.h"

namespace klamm::broker {

class AlterPartitionManager;
class Partition;
class TopicListener;
struct LeaderAppend;
struct PendingAck;

struct KnownTopic {
  std::string name;
  Uuid id;
  LogConfig config;
  TopicListener* listener = nullptr;
  int32_t partition_count = 0;
  std::map<PartitionIndex, std::unique_ptr<Partition>> hosted;

  Partition* partition(PartitionIndex index) const {
    const auto found = hosted.find(index);
    return found == hosted.end() ? nullptr : found->second.get();
  }
  // The answer about a partition that is not hosted.
  ErrorCode error_for(PartitionIndex index) const {
    return index >= 0 && index < partition_count ? ErrorCode::not_leader_or_follower
                                                 : ErrorCode::unknown_topic_or_partition;
  }
};

enum class PartitionChange : uint8_t {
  log_end,
  high_watermark,
  details,   // the ISR, the leader epoch or the log start: these end no wait by themselves
  resigned,  // this broker no longer leads, or follows in another epoch or not at all
};

// Where a consumer's reads stop, given its request's isolation level.
inline Isolation consumer_isolation(int8_t level) {
  return level == 1 ? Isolation::last_stable_offset : Isolation::high_watermark;
}

inline auto on_wire(const std::vector<AbortedTransaction>& aborted) {
  decltype(protocol::FetchResponse::Partition::aborted_transactions)::value_type list;
  list.reserve(aborted.size());
  for (const AbortedTransaction& each : aborted) list.push_back({each.producer_id, each.first_offset});
  return list;
}

// How a fetch session learns that a partition is worth a visit.
class PartitionWatcher {
 public:
  virtual ~PartitionWatcher() = default;
  virtual void on_change(PartitionChange change) = 0;
};

// Whether a fetch may read at its offset.
struct FetchCheck {
  ErrorCode error = ErrorCode::none;
  EpochEnd divergence;  // KIP-595: where the fetcher's log leaves this one

  bool diverges() const { return divergence.end_offset != protocol::no_offset; }
  bool passed() const { return error == ErrorCode::none && !diverges(); }
};

class Partition {
 public:
  enum class Role : uint8_t { none, follower, leader, offline, deleted };

  Partition(Broker& broker, const ReplicationConfig& config, AlterPartitionManager& isr_changes, KnownTopic& topic,
            PartitionIndex index);

  const KnownTopic& topic() const { return topic_; }
  PartitionIndex index() const { return index_; }
  Role role() const { return role_; }
  bool is_leader() const { return role_ == Role::leader; }
  // Whether it has led without a break, so that what it appended in that epoch is still in its log.
  bool has_led_since(LeaderEpoch epoch) const { return is_leader() && leading_since_ <= epoch; }
  // Null unless it is a leader or a follower.
  Log* log() const { return log_; }
  NodeId leader() const { return leader_; }
  // The latest leader that there was, even if there is none now.
  NodeId last_leader() const { return last_leader_; }
  LeaderEpoch leader_epoch() const { return leader_epoch_; }
  Offset epoch_start_offset() const { return epoch_start_offset_; }

  // Changes of role. Stop fetching first.
  void set_log(Log& log) { log_ = &log; }
  void make_leader(const PartitionState& state);
  void make_follower(const PartitionState& state);
  // Takes a role that has no log.
  void release(Role role);

  void apply_topic_config();

  // Why a request that names this epoch, or none, cannot be served here.
  ErrorCode check_leader(LeaderEpoch current_leader_epoch = protocol::no_leader_epoch) const;

  // Can block on the disk, after the records are in the log.
  LeaderAppend append(sim::ByteSpan batch, AppendOptions options, bool needs_min_isr);
  // The ack is settled now, or as soon as the high watermark passes it or leadership ends.
  void add_pending_ack(PendingAck& ack, LeaderEpoch append_epoch);
  void remove_pending_ack(PendingAck& ack);

  void watch(PartitionWatcher& watcher) { watchers_.push_back(&watcher); }
  void unwatch(PartitionWatcher& watcher, const FetchSource& source);
  FetchCheck check_fetch(const FetchSource& source, const protocol::FetchRequest::Partition& fetch) const;
  // KIP-392: the follower that this leader sends a consumer in that rack to, if any. In partition_reads.cpp.
  NodeId preferred_read_replica(std::string_view rack, Offset fetch_offset) const;
  bool may_send_consumers_away() const { return is_leader() && config_.selects_by_rack; }
  void on_follower_high_watermark();
  // Takes a follower's fetch as its progress, which can grow the ISR and raise the high watermark.
  void record_fetch(const FetchSource& source, const protocol::FetchRequest::Partition& fetch, const FetchCheck& check);
  // Whether the follower's fetches need no visit until the next change; see replica.h.
  bool begin_idling(const FetchSource& source);
  void end_idling(const FetchSource& source);

  // Returns whether a member of the ISR is on its way out.
  bool shrink_isr_if_lagging();
  // The change of ISR that the controller has still to answer, if any.
  const protocol::AlterPartitionRequest::Partition* proposal() const { return proposal_.get(); }
  // Returns whether to send the proposal again.
  bool on_proposal_answered(const protocol::AlterPartitionRequest::Partition& sent,
                            const protocol::AlterPartitionResponse::Partition& answer);

  void on_log_start_moved();
  // The least log start among the live replicas.
  Offset low_watermark() const;
  // Notified when the low watermark may have risen, and when leadership ends.
  sim::Signal& progress() { return progress_; }

 private:
  const Replica* find_follower(NodeId id) const;
  Replica* find_follower(NodeId id);
  void set_followers(const Replicas& replicas);
  void note_leader(const PartitionState& state);
  void commit_isr(const Replicas& isr, int32_t partition_epoch);
  void resign();
  void announce_leadership();
  void tell_watchers(PartitionChange change);

  int32_t min_isr() const;
  bool in_maximal_isr(const Replica& follower) const { return follower.in_isr || follower.id() == joining_; }
  bool is_caught_up(const Replica& follower, sim::Duration max_lag) const;
  bool is_isr_eligible(const Replica& follower) const;
  bool may_join_isr(const Replica& follower) const;
  void propose_isr(NodeId joining, const Replicas& leaving);
  void drop_proposal();
  void raise_high_watermark();
  ErrorCode replicated_outcome() const;

  Broker& broker_;
  const ReplicationConfig& config_;
  AlterPartitionManager& isr_changes_;
  KnownTopic& topic_;
  PartitionIndex index_;
  Role role_ = Role::none;
  Log* log_ = nullptr;
  NodeId leader_ = no_leader;
  NodeId last_leader_ = no_leader;
  LeaderEpoch leader_epoch_ = protocol::no_leader_epoch;
  int32_t partition_epoch_ = -1;
  std::vector<PartitionWatcher*> watchers_;

  // The rest matters only while leading.
  LeaderEpoch leading_since_ = protocol::no_leader_epoch;
  Offset epoch_start_offset_ = protocol::no_offset;
  std::vector<Replica> followers_;
  int32_t isr_size_ = 0;
  std::unique_ptr<protocol::AlterPartitionRequest::Partition> proposal_;
  NodeId joining_ = protocol::no_node;  // the follower that the proposal adds
  std::vector<PendingAck*> pending_acks_;
  int32_t appends_under_way_ = 0;
  sim::Signal progress_;
};

}  // namespace klamm::broker
