// What is known of each partition: its replicas' logs, its leaders, and what was committed.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>

#include "check/history/ids.h"
#include "check/history/log_epochs.h"
#include "check/history/tiers.h"
#include "protocol/events/controller.h"
#include "protocol/events/log.h"
#include "protocol/events/replication.h"
#include "protocol/settings/rules.h"

namespace klamm::check {

struct ReplicaFacts {
  sim::HostId host = sim::no_host;
  bool exists = false;
  bool open = false;  // in the broker's current process
  sim::Instant opened_at;
  sim::Name directory{};
  LogEpochs log;
  Offset start = 0;
  Offset local_start = 0;  // if above its start, only the object store has what lies between
  int64_t size = 0;
  Epoch led_epoch = -1;  // the last that the current process took up
  Offset high_watermark = 0;
  // When it learnt of each, as a follower. Kept only once some follower of the partition has been read from.
  std::vector<std::pair<sim::Instant, Offset>> high_watermarks;
  std::optional<events::TruncationReason> truncating;
  Offset reloaded_end = 0;         // where its log ended when it last rebuilt its producers' state
  Offset copied_compacted_to = 0;  // below it, it fetched what the cleaner may have been over
  bool lacks_committed = false;    // while in the ISR
  FaultId power_cut = none;        // since the log was last opened
  // Both last until the replica is seen in the ISR with everything committed.
  FaultId unclean_end = none;
  FaultId damage = none;  // what took data from its disk
};

// A time in which the consumer on a host read the partition from a follower (KIP-392).
struct FollowerRead {
  sim::HostId host;
  sim::HostId follower;
  sim::Instant from;
  sim::Instant until = never;
};

// One broker's time as leader.
struct Term {
  Epoch epoch;
  sim::HostId leader;  // no_host: the partition is offline
  sim::Instant at;
  events::Election election;
  bool unclean_is_allowed = false;  // by the setting, or by an operator's request
  // The rest is as of when the broker took over, which it may never do.
  bool begun = false;
  LogEpochs log;
  FaultId damage = none;    // to the leader's own disk
  int replicas_failed = 0;  // by an unclean end or a damaged disk, and not yet in sync again
  bool lacks_committed = false;
  int64_t min_isr = 1;
  bool flushes_each_write = false;
  bool was_alone_in_isr = false;  // before it was elected
  // The offsets that earlier leaders made readable and this one lacks. A deposed leader can still raise `cut_to`.
  Offset cut_from = 0;
  Offset cut_to = 0;
  sim::Instant cut_until;  // when it last did

  bool cuts() const { return begun && cut_to > cut_from; }
  bool cuts_offset(Offset offset) const { return begun && cut_from <= offset && offset < cut_to; }

  // A deposed leader can still write after the election, so time alone does not tell.
  bool follows(Epoch write_epoch, sim::Instant written_at) const { return epoch > write_epoch || at > written_at; }
};

struct IsrChange {
  sim::Instant at;
  Brokers isr;
};

struct Truncation {
  sim::Instant at;
  sim::HostId host;
  Offset from;                                     // the first offset that went
  Offset to;                                       // the old log end
  std::optional<events::TruncationReason> reason;  // none: they were gone when the log was opened
};

// The first time that any replica's start passed these offsets.
struct Removal {
  sim::Instant at;
  sim::HostId host;
  Offset from;
  Offset to;
  events::LogStartReason reason;
  int64_t limit;

  bool is_on_request() const {
    return reason == events::LogStartReason::delete_records || reason == events::LogStartReason::tiering_off;
  }
};

struct Cleaning {
  sim::Instant at;
  sim::HostId host;
  Offset end;
  Offset committed;  // where the committed log ended at the time
  int64_t removed;
  sim::Duration delete_retention;
  sim::Duration clock_gain;  // the most that the broker's calendar may have run ahead of simulated time
};

// A replica's files were changed behind its broker's back.
struct Damage {
  FaultId fault;
  Offset from;  // the first offset of the segment
};

// A rule of replication that a later release mended left a replica without these offsets, or with others.
struct FaultyReplication {
  protocol::Rule rule;
  sim::Instant at;
  Offset from;
};

// A coordinator took up a log whose end was not yet committed.
struct UnreplicatedLoad {
  sim::Instant at;
  Offset last_offset;
  Epoch epoch;
};

struct StoredBatch {
  int64_t producer_epoch;
  int64_t base_sequence;
  int64_t count;
  Offset offset;
  Epoch leader_epoch;
};

// A replica forgot a producer that had been idle for as long as the settings ask.
struct ProducerExpiry {
  sim::Instant at;
  sim::HostId host;
  protocol::ProducerId producer_id;
};

// A topic that is deleted and made again has new partitions.
struct PartitionFacts {
  sim::Name name{};
  sim::Name topic{};
  sim::Name cluster{};
  int64_t topic_id = 0;
  PartitionId predecessor = none;  // the deleted one of the same name
  bool internal = false;
  sim::Instant deleted_at = never;
  FaultId forgotten_by = none;  // it went not by request, but with the controllers' metadata
  std::vector<FollowerRead> follower_reads;

  // As the controller has it
  int64_t partition_epoch = -1;
  sim::HostId leader = sim::no_host;
  Epoch leader_epoch = -1;
  Brokers assigned{};
  Brokers isr{};
  bool unclean_is_asked = false;  // since it last had a leader

  // As its last leader has it
  int64_t min_isr = 1;
  bool flushes_each_write = false;
  bool compacted = false;
  Offset last_stable_offset = 0;

  std::vector<ReplicaFacts> replicas;
  LogEpochs committed;     // below the highest high watermark, less what a later leader lacked
  Epoch begun_epoch = -1;  // the newest that a leader took up, and which
  sim::HostId begun_by = sim::no_host;
  Epoch unclean_epoch = -1;  // the newest whose leader was not known to hold all that was committed
  Offset compacted_to = 0;
  std::optional<sim::Duration> calendar_lead;  // over simulated time, at the first write
  Offset served_end = 0;                       // the highest end offset given to a client, and in which epoch
  Epoch served_epoch = -1;

  std::vector<Term> terms;
  std::vector<IsrChange> isr_changes;
  std::vector<sim::Instant> epoch_changes;  // a reassignment gives the same leader a new epoch too
  std::vector<Truncation> truncations;
  std::vector<Removal> removals;
  std::vector<Cleaning> cleanings;
  std::vector<Damage> damages;
  TierFacts tier;
  std::vector<FaultyReplication> faulty_replications;
  std::vector<UnreplicatedLoad> unreplicated_loads;
  std::vector<ProducerExpiry> producer_expiries;
  std::map<protocol::ProducerId, std::deque<StoredBatch>> latest_batches;  // by producer id, on any leader

  PackedTable<CopyId> copy_at{none};                                      // the latest at each offset
  std::map<protocol::ProducerId, std::vector<CopyId>> open_transactions;  // by producer id

  sim::Instant leaderless_since = never;
  sim::Instant waiting_since = never;  // a write was sent, and none has been acknowledged since
  sim::Instant last_refused = never;
  sim::Duration unavailable{};  // the longest that has ended, and when it began
  sim::Instant unavailable_from;

  bool exists() const { return partition_epoch >= 0 && deleted_at == never; }
  void note_outage(sim::Instant from, sim::Instant to) {
    if (to - from <= unavailable) return;
    unavailable = to - from;
    unavailable_from = from;
  }
  const ReplicaFacts* replica_on(sim::HostId host) const;
  // The controller's leader, if its running process has taken up the role.
  const ReplicaFacts* acting_leader() const;
  bool holds_committed(const ReplicaFacts& replica) const;
  const Term* term_at(sim::Instant at) const;
  sim::HostId leader_at(sim::Instant at) const;
  // That term, after those just before it whose leaders were never seen to take over: they may have been followed.
  std::span<const Term> elections_behind(const Term& term) const;
  // The first leader that lacked that write, after the last that had it.
  const Term* first_without(Offset offset, Epoch epoch, sim::Instant written_at, sim::Instant until = never) const;
  Brokers isr_at(sim::Instant at) const;
  Offset removed_to() const { return removals.empty() ? Offset{0} : removals.back().to; }
  const Removal* removal_of(Offset offset) const;
};

struct TopicFacts {
  std::vector<PartitionId> partitions;  // those that exist
  bool auto_created = false;
};

}  // namespace klamm::check
