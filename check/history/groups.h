// What is known of each consumer group: where it stands in each partition, and what it did with each record.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>

#include "check/history/ids.h"
#include "check/history/tally.h"
#include "protocol/events/consumer.h"
#include "protocol/events/groups.h"

namespace klamm::check {

struct Position {
  bool owned = false;
  Offset next = -1;  // the offset that it reads next; -1 until that is known
  events::PositionSource source{};
  CopyId last_handed = none;  // since the position was set
  sim::Instant assigned_at = never;
  sim::Instant uncommitted_since = never;  // when it was last revoked: see LastCommitBegun
  Offset fell_from = 0;        // the furthest that it was when the log turned out shorter, in this ownership
  Offset had_fallen_from = 0;  // the same, of the last ownership that has ended
  bool is_inherited = false;   // from a deleted topic of the same name, and not yet read on from
  bool is_sought = false;      // and not yet read on from
  bool is_fetched = false;     // by a program, now or earlier
};

// One consumer client; a restart makes another.
struct ConsumerFacts {
  sim::HostId host;
  sim::Name client;
  GroupId group;
  events::ConsumerStarted settings;
  sim::Instant started_at;
  bool is_real = false;  // see Sources::add_real_client
  sim::Instant last_commit_begun = never;
  FaultId ending = none;                  // of its process
  Table<Position> positions{Position{}};  // by partition
  // Of a program
  sim::Instant last_fetch_sent{};
  sim::Instant last_batch_fetched{};
  std::set<PartitionId> fetched_in{};  // where it has been given a record
};

// A position that was set beyond where the group had come to.
struct Jump {
  sim::Instant at;
  ConsumerId consumer;
  Offset from;
  Offset to;
  events::PositionSource source;
};

// A position that was set below where the group had come to, other than from its committed offset.
struct Rewind {
  sim::Instant at;
  Offset to;
  events::PositionSource source;
};

// A seek after which that consumer was handed nothing of the partition, before its position was set anew.
struct LastSeek {
  sim::Instant at;
  ConsumerId consumer;
  Offset to;
};

struct Expiry {
  sim::Instant at = never;
  int64_t retention_ms = 0;
  bool had_members = false;
  sim::Instant committed_since = sim::Instant::min();  // of the offset that expired: see Progress
};

// An offset that a mirror committed for the group, from its offset in the other cluster.
struct Translation {
  sim::Instant at;
  sim::Instant read_at;
  sim::HostId mirror;
  Offset upstream;
  Offset downstream;
};

// From a copy's becoming readable to its first finish.
struct Delay {
  sim::Duration length{};
  CopyId copy = none;
  ConsumerId consumer = none;
};

// A time in which a partition had no reader, as its classic group waited for all members to join again.
struct Standstill {
  sim::Instant from{};
  sim::Instant to{};

  sim::Duration length() const { return to - from; }
};

// A group's way through one partition.
struct Progress {
  sim::Name client{};  // the first that reads it; empty if the group does not
  bool read_committed = false;
  Offset committed = -1;  // in Kafka or in the application's database
  Offset last_set = 0;    // by PositionSet
  // When each of the two was last known to fit the log.
  sim::Instant committed_at;
  sim::Instant last_set_at;
  sim::Instant committed_since = sim::Instant::min();  // no coordinator wrote that commit earlier
  Offset handed_to = 0;
  sim::Instant last_handed_at;
  Epoch handed_epoch = -1;
  Offset inherited = 0;  // where a position from a deleted topic led
  Offset finished_to = 0;
  int64_t lag = 0;
  Delay longest_delay;
  sim::Instant revoked_at = never;  // while nobody has it
  Standstill longest_standstill;
  std::vector<Jump> jumps;
  std::vector<Rewind> rewinds;
  std::vector<LastSeek> last_seeks;
  std::optional<Translation> translation;  // the last
  Offset moved_to = 0;                     // the furthest that a plain commit, a reset or a seek took the group
  Expiry expiry;                           // the last
  // Of a program
  Offset fetches_at = -1;  // the last that it asked for
  Offset fetched_from = -1;
  Offset fetched_to = 0;
};

// What a group did with one record.
struct Reading {
  sim::Instant first_handed_at = never;
  ConsumerId handed_to = none;       // the last time
  sim::Instant failed_at = never;    // the first time
  sim::Instant finished_at = never;  // the first time
  CopyId finished_as = none;         // the first time
  RecordId failed_with = none;       // if its batch failed as a whole: the record that threw
  int32_t failures = 0;
  bool deduplicated = false;
  bool dead_lettered = false;
  bool given_up = false;
  bool undecodable = false;
  bool reprocessed = false;
  bool repeated = false;

  bool dealt_with() const { return finished_at != never || deduplicated || dead_lettered; }
};

struct CopyReading {
  sim::Instant handed_at;  // the last time
  ConsumerId handed_to = none;
  ConsumerId finished_by = none;  // the first time
};

// What may make a group read records again, the likeliest root cause first.
enum class DisruptionKind : uint8_t {
  died,
  gave_up,
  slow_poll,
  session_timeout,
  rebalance_timeout,
  replaced,
  transaction_aborted,
  commit_failed,
  partitions_lost,
  offset_lowered,
  ended,
};
inline constexpr size_t disruption_kinds = static_cast<size_t>(DisruptionKind::ended) + 1;

struct Disruption {
  sim::Instant at;
  sim::HostId host;  // the consumer's, or the coordinator's
  sim::Name detail;  // a client.id, an error or a partition
  int64_t amount;    // a timeout in milliseconds, an offset or a FaultId
};

// The first time that a group finished a record again.
struct Repeat {
  CopyId copy;
  ConsumerId consumer;
  sim::Instant at;
  events::PositionSource source;
  bool same_offset;
  bool first_at_any_offset;
  CopyId earlier;
  // The rest is for the same offset.
  ConsumerId earlier_by = none;
  sim::Instant owned_since = never;  // by either of the two
  bool both_own = false;
  bool was_below_old_position = false;  // of the earlier reader, before its log turned out shorter
  bool was_read_in_rebalance = false;   // after the last commit, by a member that then had to give it up
};

// A record that a group finished after a later one.
struct Inversion {
  CopyId copy;
  CopyId overtaken_by;
  ConsumerId consumer;
  sim::Instant at;
};

// The last time that a response brought a program this copy.
struct Fetched {
  sim::Instant at;
  ConsumerId by = none;
  int32_t times = 0;
  bool opens = false;  // it is new to the group, and the first that its consumer got of the partition
  bool is_redelivered = false;
};

// The first time that a group was given a record again, which it may have finished before.
struct Redelivery {
  CopyId copy;
  ConsumerId consumer;
  sim::Instant at;
  CopyId earlier;
  Fetched before;
  bool first_at_any_offset;
};

// What the wire shows of a program's reading. It is judged by this unless it names the records that it finishes.
struct Fetching {
  bool reports_its_work = false;
  bool commits = false;
  int64_t copy_count = 0;
  sim::Instant first_at = never;
  PackedTable<Fetched> copies;
  std::vector<Redelivery> redeliveries;
  std::set<RecordId> repeated;
  std::vector<std::pair<sim::Instant, sim::Instant>> rereads;  // from a fetch to the next of the same records
  Tally as_fetched;
  Tally as_reported;  // its share of the history's own
};

struct Subscription {
  sim::Name client;
  sim::Name to;  // a topic or a partition
  bool read_committed;
};

// The last commit that a coordinator answered, and its place in the offsets topic.
struct AckedCommit {
  sim::Instant at;
  Offset offset;
  Offset log_offset;
  Offset last_offset;  // that it rests on: in a transaction, up to the marker
  Epoch last_epoch;
};

// A group as one broker has it, since it last loaded it.
struct CoordinatorView {
  int64_t generation = 0;
  std::set<int64_t> removed_members;
  std::map<sim::Name, Offset> loaded;  // by partition, where in the offsets topic its offset came from
};

struct GroupFacts {
  sim::Name name{};
  bool declared = false;
  bool is_mirror = false;
  bool is_queue = false;  // a share group, which has no positions: see queues.h
  GroupId home = none;    // has the readings: the first group with this id, in whichever cluster
  std::vector<Subscription> subscriptions;
  std::vector<sim::Name> clients;
  std::vector<sim::HostId> hosts;
  std::vector<ConsumerId> live_consumers;

  // As its coordinator has it; `dead` where it has none, as with partitions assigned by hand.
  events::GroupState state = events::GroupState::dead;
  sim::Instant state_since{};
  sim::HostId state_told_by = sim::no_host;
  int64_t generation = 0;
  int64_t members = 0;
  sim::Name offsets_partition{};
  std::map<sim::HostId, CoordinatorView> views;
  std::map<sim::Name, AckedCommit> acked_commits;  // by partition
  std::vector<sim::Instant> transactional_commits;
  bool fences_transactions = false;  // one of those named its member

  Table<Progress> progress;  // by partition
  int64_t lag = 0;
  PackedTable<Reading> readings;  // see Facts::reading_of
  PackedTable<CopyReading> copies;
  PackedTable<CopyId> newest_of_key{none};  // the latest sent among those finished
  Table<CopyId> newest_of_producer{none};

  std::array<std::vector<Disruption>, disruption_kinds> disruptions;
  std::vector<std::pair<sim::Instant, events::ConvertedTo>> conversions;
  std::vector<CopyId> failed_copies;  // each record that failed, at its first failure
  std::vector<Repeat> repeats;
  std::vector<Inversion> inversions;
  Fetching fetching;

  bool is_judged_by_fetches() const { return fetching.copy_count > 0 && !fetching.reports_its_work; }
  const std::vector<Disruption>& disrupted_by(DisruptionKind kind) const {
    return disruptions[static_cast<size_t>(kind)];
  }
  bool is_rebalancing() const {
    return state == events::GroupState::preparing_rebalance || state == events::GroupState::completing_rebalance;
  }
};

}  // namespace klamm::check
