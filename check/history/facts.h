// All that the checker has gathered from a world's events. The trackers write it; the judges and the story read it.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "check/history/calls.h"
#include "check/history/groups.h"
#include "check/history/hosts.h"
#include "check/history/id_index.h"
#include "check/history/partitions.h"
#include "check/history/queue_facts.h"
#include "check/history/records.h"
#include "check/history/tally.h"

namespace klamm::check {

struct Note {
  sim::Instant at;
  uint64_t order;  // the number of events before it
  std::string text;
};

// An invariant failed as the world ran.
struct Breach {
  Metric invariant;
  sim::Instant at;
  sim::HostId host;
  PartitionId partition = none;
  int64_t found = 0;     // an offset, an epoch or a generation
  int64_t required = 0;  // likewise; where two hosts shared an epoch, the other one
  int64_t epoch = -1;    // in which the offset `found` was written; for a batch, its producer's id
  int32_t term = none;   // the partition's at the time
  GroupId group = none;
  ConsumerId consumer = none;
  sim::Name subject{};       // a cluster, or the partition that an offset was committed for
  HandoutId handout = none;  // of a share group: the hold that the breach is against
};

// When and where a rule must have held, in a cluster whose releases or feature levels change.
struct Reach {
  sim::Instant since = sim::Instant::min();
  sim::Instant until = never;
  const PartitionFacts* replicas_of = nullptr;  // null: every broker
};

struct Facts {
  Facts(sim::World& observed, const protocol::Rules& rules) : world(observed), release(rules) {}

  sim::World& world;
  protocol::Rules release;
  std::vector<protocol::Rule> restored;  // those of the release that the run switches off
  Sources sources;
  Tally tally;
  std::map<std::pair<sim::Name, sim::Name>, int64_t> errors;  // by client, then error; the empty client is all of them
  std::vector<Note> notes;
  std::vector<Breach> breaches;

  std::vector<HostFacts> hosts;
  std::map<sim::Name, ClusterFacts> clusters;
  std::map<sim::Name, std::vector<int32_t>> broker_lists;
  std::vector<Fault> faults;
  std::vector<RoleChange> role_changes;
  sim::Duration least_skew{};  // of any host's calendar, ever

  std::vector<PartitionFacts> partitions;
  Table<PartitionId> partition_ids{none};  // by name; the latest
  std::map<sim::Name, TopicFacts> topics;

  std::vector<ProducerFacts> producers;
  PackedList<Send> sends;
  PackedList<Record> records;
  PackedList<Copy> copies;
  std::vector<Block> blocks;
  std::vector<ForcedAbort> forced_aborts;
  Table<sim::Name> state_partitions;                                  // by transactional id
  std::map<sim::Name, std::vector<TransactionEnd>> transaction_ends;  // likewise
  int32_t key_count = 0;
  CallFacts calls;

  std::vector<ConsumerFacts> consumers;
  std::vector<GroupFacts> groups;
  Table<GroupId> group_ids{none};          // by name
  std::map<sim::Name, QueueFacts> queues;  // by group, which may have settings before it has members
  bool has_mirrors = false;
  bool has_tiering = false;

  const std::string& text_of(sim::Name name) const;
  std::string_view plain_text_of(sim::Name name) const { return without_cluster(text_of(name)); }
  // Kafka's own topics and those of its tools, whose records are not the user's.
  bool is_internal(sim::Name topic) const;
  // Where a program's framework keeps its own state: Streams' changelogs and repartitions, Connect's offsets.
  bool is_of_framework(sim::Name topic) const;
  // Takes in the hosts that the world has gained.
  void meet_hosts();
  // When that fault began; never, for none.
  sim::Instant time_of(FaultId id) const { return id == none ? never : faults[id].from; }
  // A connection that led nowhere, and that the host still used in the second half of that time. Else none.
  FaultId dead_end_of(sim::HostId host, sim::Instant from, sim::Instant to) const;
  sim::HostId broker_host(sim::Name cluster, int64_t broker) const;
  Brokers brokers_in(sim::Name list);
  PartitionId id_of(const PartitionFacts& partition) const {
    return static_cast<PartitionId>(&partition - partitions.data());
  }
  GroupId id_of(const GroupFacts& group) const { return static_cast<GroupId>(&group - groups.data()); }
  ConsumerId id_of(const ConsumerFacts& consumer) const {
    return static_cast<ConsumerId>(&consumer - consumers.data());
  }
  // Null unless it exists now.
  const PartitionFacts* find_partition(sim::Name name) const;
  PartitionId partition_id(sim::Name name) {
    const PartitionId id = partition_ids.get(name);
    return id != none ? id : add_partition(name);
  }
  PartitionId add_partition(sim::Name name);
  // The one whose log that broker has open: it may not know yet that the topic was deleted and made again.
  PartitionId partition_on(sim::HostId broker, sim::Name name);
  GroupId group_id(sim::Name name);
  GroupFacts& group_named(sim::Name name) { return groups[group_id(name)]; }
  // The group must be a share group.
  const QueueFacts& queue_of(const GroupFacts& group) const { return queues.at(group.name); }
  // The latest copy at that offset, on any leader, of which that is true.
  template <class Test>
  CopyId find_copy_if(const PartitionFacts& partition, Offset offset, Test test) const {
    CopyId id = partition.copy_at.get(offset);
    while (id != none && !test(id)) id = copies[id].earlier_at_offset;
    return id;
  }
  // With an unknown epoch, the last copy at that offset that became readable.
  CopyId find_copy(const PartitionFacts& partition, Offset offset, Epoch epoch) const;
  // The copy at that offset of the committed log.
  CopyId committed_copy(const PartitionFacts& partition, Offset offset) const;
  // Among the partitions that have had this name, the copy that the host's group was last handed there.
  CopyId copy_handed_to(sim::HostId host, sim::Name partition, Offset offset, Epoch epoch);
  // A record that never left the producer may have been meant for any partition of its topic.
  std::vector<PartitionId> destinations_of(const Send& send) const;
  // What a mirror made the record from; else itself.
  RecordId before_mirroring(RecordId record) const;
  // What the group did with the record, on either side of a mirror.
  Reading reading_of(const GroupFacts& group, RecordId record) const {
    return groups[group.home].readings.get(has_mirrors ? before_mirroring(record) : record);
  }
  Reading& reading_for(const GroupFacts& group, RecordId record) {
    return groups[group.home].readings[has_mirrors ? before_mirroring(record) : record];
  }
  // Of all that have had its transactional id, in the order of time.
  std::span<const TransactionEnd> transaction_ends_of(const ProducerFacts& producer) const;
  std::vector<ForcedAbort> timeouts_of(const ProducerFacts& producer) const;

  // Whether that cluster and the client on that host both run with the rule, in all of that reach.
  bool has_rule(protocol::Rule rule, sim::Name cluster, sim::HostId client = sim::no_host,
                const Reach& reach = {}) const;
  // Whether they would, if the run restored no bug.
  bool promises(protocol::Rule rule, sim::Name cluster, sim::HostId client = sim::no_host,
                const Reach& reach = {}) const;
  // Whether some broker and that client have had it at some time of that reach.
  bool has_had_rule(protocol::Rule rule, sim::Name cluster, sim::HostId client = sim::no_host,
                    const Reach& reach = {}) const;
  // Those of the release that the node runs now.
  const protocol::Settings& settings_of(sim::HostId node, sim::Name cluster);
  void count_error(sim::Name client, sim::Name error);
  void count_rebalance(const GroupFacts& group);
};

// Each takes from an event what concerns it. Call them in this order.
bool track_hosts(Facts& facts, const sim::Event& event);
bool track_controllers(Facts& facts, const sim::Event& event);
bool track_partitions(Facts& facts, const sim::Event& event);
bool track_tiers(Facts& facts, const sim::Event& event);
bool track_sequences(Facts& facts, const sim::Event& event);
bool track_commits(Facts& facts, const sim::Event& event);
bool track_calls(Facts& facts, const sim::Event& event);
bool track_fetches(Facts& facts, const sim::Event& event);

// These two keep indexes that nothing else needs.
class RecordTracker {
 public:
  explicit RecordTracker(Facts& facts) : facts_(facts) {}
  bool track(const sim::Event& event);

 private:
  struct Batch {
    int32_t first;  // in transmitted_
    int32_t count;
  };
  struct BatchKey {
    int64_t connection;
    int64_t correlation_id;
    sim::Name partition;

    bool operator==(const BatchKey&) const = default;
    size_t operator()(const BatchKey& key) const {
      return (static_cast<size_t>(key.connection) * 1000003 + key.correlation_id) * 1009 +
             static_cast<size_t>(key.partition);
    }
  };
  class Handler;

  Facts& facts_;
  sim::Name last_topic_{};  // known not to be internal
  PackedList<SendId> transmitted_;
  PackedList<Batch> batches_;
  BatchKey last_batch_{-1, -1, {}};
  std::unordered_map<BatchKey, int32_t, BatchKey> batches_in_transit_;
  IdIndex keys_;                                                        // the first record with each
  std::map<sim::Name, std::vector<RecordId>> numbered_;                 // by client, then number
  std::map<std::pair<sim::Name, sim::Name>, Table<RecordId>> derived_;  // by group or client, and topic; then input
};

class GroupTracker {
 public:
  explicit GroupTracker(Facts& facts) : facts_(facts) {}
  bool track(const sim::Event& event);
  // Adds the partitions that there are now, and later ones as they appear.
  void subscribe(GroupId id, const Subscription& subscription);

 private:
  struct Second {
    int64_t number = -1;
    int64_t finished = 0;
  };
  class Handler;

  Facts& facts_;
  Table<ConsumerId> consumer_on_{none};  // the last that each host made
  Table<CopyId> culprit_on_{none};       // what made its last batch fail
  Table<Second> seconds_;                // by client
};

// Calls `handler.on(fields)` if the event is of one of these types. Returns whether it is, as the trackers do.
template <class... Types, class Handler>
bool dispatch(const sim::Event& event, Handler&& handler) {
  return ((event.is<Types>() && (handler.on(event.as<Types>()), true)) || ...);
}

}  // namespace klamm::check
