// Logs, leaders and the committed log of each partition, and the invariants that must hold at every moment.
#include <algorithm>
#include <charconv>

#include "check/history/facts.h"
#include "check/history/faulty_replication.h"
#include "protocol/events/consumer.h"
#include "sim/events.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

bool is_unclean(events::Election election) {
  return election == events::Election::unclean || election == events::Election::last_known_leader;
}

// Where a leader has no epochs, it cannot tell a follower that differs to truncate. These three forget a follower's
// epochs there, so that it is not blamed for what it could not learn.

// A leader keeps no epochs below its log start.
void forget_below_start(ReplicaFacts& follower) { follower.log.forget_below(follower.start); }

// The same, for a follower that has yet to hear that all of the committed log has been removed.
void forget_removed_end(const PartitionFacts& partition, ReplicaFacts& follower) {
  const Offset end = partition.committed.end();
  if (partition.removal_of(end - 1) != nullptr && follower.log.end() >= end && !partition.holds_committed(follower))
    follower.log.forget_below(end);
}

// Before an append. A log that has expired whole has no epoch to be checked by. And a leader that copied a compacted
// log takes an epoch to begin at its first record that was left (LeaderEpochFileCache.endOffsetFor), after a gap.
void forget_unchecked_end(const PartitionFacts& partition, ReplicaFacts& follower) {
  const Offset end = follower.log.end();
  if (follower.start == end && follower.host != partition.leader) forget_below_start(follower);
  const ReplicaFacts* leader = partition.compacted_to > 0 ? partition.acting_leader() : nullptr;
  if (leader == nullptr || end == 0 || end > leader->log.end() || leader->log.epoch_at(end - 1) != LogEpochs::unknown)
    return;
  const Offset kept = follower.log.common_prefix(partition.committed);
  if (kept == end || leader->log.epoch_at(kept) != LogEpochs::unknown) return;
  follower.log.set_end(kept);
  follower.log.set_end(end);
}

struct PartitionHandler {
  Facts& facts;
  const sim::Event& event;

  PartitionFacts& partition_named(sim::Name name) const {
    return facts.partitions[facts.partition_on(event.host, name)];
  }

  ReplicaFacts& own_replica(PartitionFacts& partition) const {
    for (ReplicaFacts& replica : partition.replicas) {
      if (replica.host == event.host) return replica;
    }
    return partition.replicas.emplace_back(ReplicaFacts{.host = event.host});
  }

  template <class Visit>
  void for_each_own_replica(Visit visit) const {
    if (facts.hosts[event.host].broker < 0) return;
    for (PartitionFacts& partition : facts.partitions) {
      if (partition.replica_on(event.host) != nullptr) visit(partition, own_replica(partition));
    }
  }

  void breach(const PartitionFacts& partition, Metric invariant, sim::HostId host, int64_t found,
              int64_t required) const {
    if (!partition.exists()) return;
    facts.breaches.push_back({invariant, event.at, host, facts.id_of(partition), found, required,
                              partition.committed.epoch_at(Offset::of(found)),
                              static_cast<int32_t>(partition.terms.size()) - 1});
  }

  void check_isr(PartitionFacts& partition) const {
    // Until a leader from outside the ISR has taken over, it is not known what remains committed.
    if (partition.unclean_epoch > partition.begun_epoch) return;
    for (ReplicaFacts& replica : partition.replicas) {
      if (!replica.exists || !contains(partition.isr, facts.hosts[replica.host].broker)) continue;
      forget_removed_end(partition, replica);
      if (!partition.holds_committed(replica)) {
        if (replica.damage != none || std::exchange(replica.lacks_committed, true)) continue;
        const Offset kept = replica.log.common_prefix(partition.committed);
        if (const auto rule = faulty_rule(facts, partition, replica, kept))
          partition.faulty_replications.push_back({*rule, event.at, kept});
        breach(partition, Metric::isr_holds_committed, replica.host, kept, partition.committed.end());
        continue;
      }
      replica.lacks_committed = false;
      if (replica.open && facts.hosts[replica.host].is_up()) {
        replica.unclean_end = none;
        // A wiped or corrupt file shows only when the log is next opened.
        if (replica.damage != none && facts.faults[replica.damage].from < replica.opened_at) replica.damage = none;
      }
    }
  }

  void commit(PartitionFacts& partition, const ReplicaFacts& leader, Offset high_watermark) const {
    const Offset from = partition.committed.end();
    if (high_watermark <= from) return;
    partition.committed.extend_from(leader.log, high_watermark);
    for (Offset offset = from; offset < partition.committed.end() && !partition.internal; ++offset) {
      const CopyId id = facts.committed_copy(partition, offset);
      if (id != none && facts.copies[id].readable_at == never) facts.copies.edit(id).readable_at = event.at;
    }
  }

  void lose_leader(PartitionFacts& partition) const {
    if (partition.begun_epoch >= 0) partition.leaderless_since = std::min(partition.leaderless_since, event.at);
  }

  void begin_term(PartitionFacts& partition, const ReplicaFacts& leader, Epoch epoch) const {
    if (partition.terms.empty() || partition.terms.back().leader != event.host) return;
    if (partition.terms.back().begun) {
      // A new epoch for the same leader, as after a reassignment, goes on with its term.
      if (partition.holds_committed(leader)) return;
      partition.terms.push_back({epoch, event.host, event.at, events::Election::none});
      partition.terms.back().was_alone_in_isr = partition.isr.size() == 1;
    }
    Term& term = partition.terms.back();
    term.begun = true;
    term.log = leader.log;
    term.damage = leader.damage;
    for (const ReplicaFacts& replica : partition.replicas) {
      term.replicas_failed += replica.exists && (replica.unclean_end != none || replica.damage != none) ? 1 : 0;
    }
    term.min_isr = std::min<int64_t>(partition.min_isr, std::ssize(partition.assigned));
    term.flushes_each_write = partition.flushes_each_write;
    term.cut_from = leader.log.end();
    for (const ReplicaFacts& replica : partition.replicas) {
      widen_cut(term, replica.log.common_prefix(leader.log), replica.high_watermark);
    }
  }

  void widen_cut(Term& term, Offset from, Offset to) const {
    if (from >= to) return;
    term.cut_until = event.at;
    term.cut_from = std::min(term.cut_from, from);
    term.cut_to = std::max(term.cut_to, to);
  }

  // Forgets what was committed and the new leader lacks.
  void adopt_log(PartitionFacts& partition, const ReplicaFacts& leader, Epoch epoch) const {
    const Offset kept = leader.log.common_prefix(partition.committed);
    if (kept == partition.committed.end()) return;
    if (!partition.terms.empty()) {
      partition.terms.back().lacks_committed = true;
      widen_cut(partition.terms.back(), kept, partition.committed.end());
    }
    breach(partition, Metric::leader_holds_committed, event.host, kept, partition.committed.end());
    partition.committed.set_end(kept);
    partition.unclean_epoch = std::max(partition.unclean_epoch, epoch);
    partition.served_end = 0;
  }

  void on(const events::LogAppended& appended) const {
    PartitionFacts& partition = partition_named(appended.partition);
    ReplicaFacts& replica = own_replica(partition);
    forget_unchecked_end(partition, replica);
    if (replica.log.end() < partition.compacted_to)
      replica.copied_compacted_to = std::min(appended.end_offset, partition.compacted_to);
    replica.log.append(appended.base_offset, appended.end_offset, appended.leader_epoch);
    replica.size = appended.size;
  }

  void on(const events::HighWatermarkMoved& moved) const {
    PartitionFacts& partition = partition_named(moved.partition);
    ReplicaFacts& leader = own_replica(partition);
    leader.high_watermark = moved.high_watermark;
    if (moved.leader_epoch >= partition.begun_epoch) partition.last_stable_offset = moved.last_stable_offset;
    for (auto term = partition.terms.rbegin(); term != partition.terms.rend() && term->epoch > moved.leader_epoch;
         ++term) {
      if (term->begun) widen_cut(*term, leader.log.common_prefix(term->log), moved.high_watermark);
    }
    // What a deposed leader commits binds its successor, unless that one came from outside its ISR.
    if (moved.leader_epoch < partition.unclean_epoch || !partition.holds_committed(leader)) return;
    commit(partition, leader, moved.high_watermark);
    check_isr(partition);
  }

  void on(const events::FollowerHighWatermarkMoved& moved) const {
    PartitionFacts& partition = partition_named(moved.partition);
    ReplicaFacts& replica = own_replica(partition);
    replica.high_watermark = moved.high_watermark;
    if (!partition.follower_reads.empty()) replica.high_watermarks.emplace_back(event.at, moved.high_watermark);
  }

  void on(const events::ReadReplicaChanged& change) const {
    PartitionFacts& partition = facts.partitions[facts.partition_id(change.partition)];
    std::vector<FollowerRead>& reads = partition.follower_reads;
    const auto last = std::ranges::find(reads.rbegin(), reads.rend(), event.host, &FollowerRead::host);
    if (last != reads.rend()) last->until = std::min(last->until, event.at);
    const sim::HostId follower =
        change.follower < 0 ? sim::no_host : facts.broker_host(partition.cluster, change.follower);
    if (follower == sim::no_host) return;
    for (ReplicaFacts& replica : partition.replicas) {
      if (reads.empty()) replica.high_watermarks.emplace_back(event.at, replica.high_watermark);
    }
    reads.push_back({event.host, follower, event.at});
  }

  void on(const events::BecameLeader& became) const {
    PartitionFacts& partition = partition_named(became.partition);
    ReplicaFacts& leader = own_replica(partition);
    const bool takes_over = leader.led_epoch != became.leader_epoch;
    leader.led_epoch = became.leader_epoch;
    leader.high_watermark = became.high_watermark;
    if (became.leader_epoch == partition.begun_epoch && partition.begun_by != event.host) {
      breach(partition, Metric::one_leader_per_epoch, event.host, became.leader_epoch, partition.begun_by);
    }
    if (became.leader_epoch < partition.begun_epoch) return;
    partition.min_isr = became.min_insync_replicas;
    partition.flushes_each_write = became.flush_messages == 1;
    partition.compacted = became.compacted != 0;
    if (!takes_over) return;
    // A broker that is behind on the metadata may take up an epoch that is already over.
    if (became.leader_epoch < partition.leader_epoch && partition.leader != event.host) return;
    begin_term(partition, leader, became.leader_epoch);
    adopt_log(partition, leader, became.leader_epoch);
    partition.begun_epoch = became.leader_epoch;
    partition.begun_by = event.host;
    partition.last_stable_offset = became.last_stable_offset;
    commit(partition, leader, became.high_watermark);
    if (const Offset last = leader.log.end() - 1; partition.internal && last >= partition.committed.end()) {
      partition.unreplicated_loads.push_back({event.at, last, leader.log.epoch_at(last)});
    }
    if (partition.leaderless_since != never) {
      partition.note_outage(partition.leaderless_since, event.at);
      partition.leaderless_since = never;
    }
  }

  void on(const events::LogOpened& opened) const {
    PartitionId own = facts.partition_id(opened.partition);
    for (PartitionId id = facts.partitions[own].predecessor; id != none; id = facts.partitions[id].predecessor) {
      PartitionFacts& deleted = facts.partitions[id];
      // A log that is loaded does not know its id yet, and is the one that this broker had.
      const bool is_loaded = opened.topic_id == 0 && facts.partitions[own].replica_on(event.host) == nullptr;
      if (is_loaded ? deleted.replica_on(event.host) != nullptr : deleted.topic_id == opened.topic_id) own = id;
      if (deleted.replica_on(event.host) != nullptr) own_replica(deleted).open = false;
    }
    PartitionFacts& partition = facts.partitions[own];
    ReplicaFacts& replica = own_replica(partition);
    if (replica.exists && opened.end_offset < replica.log.end()) {
      partition.truncations.push_back({event.at, event.host, opened.end_offset, replica.log.end()});
      if (replica.damage == none) replica.damage = replica.power_cut;
    }
    replica.power_cut = none;
    replica.exists = replica.open = true;
    replica.opened_at = event.at;
    replica.reloaded_end = opened.end_offset;
    replica.log.set_end(opened.end_offset);
    replica.high_watermark = std::min(replica.high_watermark, opened.end_offset);
    replica.start = replica.local_start = opened.start_offset;
    replica.size = opened.size;
  }

  void on(const events::LogPlaced& placed) const {
    own_replica(partition_named(placed.partition)).directory = placed.directory;
  }

  void on(const events::LogRemoved& removed) const {
    own_replica(partition_named(removed.partition)) = ReplicaFacts{.host = event.host};
  }

  void on(const events::FollowerTruncating& truncating) const {
    own_replica(partition_named(truncating.partition)).truncating = truncating.reason;
  }

  void on(const events::LogTruncated& truncated) const {
    PartitionFacts& partition = partition_named(truncated.partition);
    ReplicaFacts& replica = own_replica(partition);
    const auto reason =
        std::exchange(replica.truncating, std::nullopt).value_or(events::TruncationReason::out_of_range);
    if (truncated.end_offset < replica.log.end()) {
      partition.truncations.push_back({event.at, event.host, truncated.end_offset, replica.log.end(), reason});
    }
    // An emptied log keeps nothing of what it held below its new start.
    if (truncated.start_offset == truncated.end_offset) replica.log.set_end(0);
    replica.log.set_end(truncated.end_offset);
    replica.high_watermark = std::min(replica.high_watermark, truncated.end_offset);
    replica.start = truncated.start_offset;
    replica.local_start = std::min(replica.local_start, truncated.end_offset);
    replica.reloaded_end = truncated.end_offset;
    replica.size = truncated.size;
    check_isr(partition);
  }

  void on(const events::LogStartMoved& moved) const {
    PartitionFacts& partition = partition_named(moved.partition);
    ReplicaFacts& replica = own_replica(partition);
    replica.start = moved.start_offset;
    replica.size = moved.size;

    if (moved.reason == events::LogStartReason::follow_leader) forget_below_start(replica);
    const Offset removed = partition.removed_to();
    if (moved.reason != events::LogStartReason::follow_leader && moved.start_offset > removed) {
      partition.removals.push_back({event.at, event.host, removed, moved.start_offset, moved.reason, moved.limit});
    }
  }

  void on(const events::LogCompacted& compacted) const {
    PartitionFacts& partition = partition_named(compacted.partition);
    own_replica(partition).size = compacted.size;
    partition.compacted_to = std::max(partition.compacted_to, compacted.end_offset);
    const sim::Duration lead = sim::millis(facts.world.host(event.host).calendar_ms()) - event.at.time_since_epoch();
    partition.cleanings.push_back({event.at, event.host, compacted.end_offset, partition.committed.end(),
                                   compacted.removed_records,
                                   sim::millis(std::min(compacted.delete_retention_ms, sim::to_millis(sim::forever))),
                                   lead - partition.calendar_lead.value_or(lead) - facts.least_skew});
  }

  void on(const events::BatchAccepted& accepted) const {
    PartitionFacts& partition = partition_named(accepted.partition);
    if (!partition.calendar_lead) partition.calendar_lead = facts.world.calendar() - event.at.time_since_epoch();
  }

  void on(const events::EndOffsetServed& served) const {
    PartitionFacts& partition = partition_named(served.partition);
    if (served.leader_epoch < std::max(partition.served_epoch, partition.unclean_epoch)) return;
    if (served.offset < partition.served_end && partition.served_epoch >= partition.unclean_epoch) {
      breach(partition, Metric::end_offset_monotonic, event.host, served.offset, partition.served_end);
    }
    partition.served_end = served.offset;
    partition.served_epoch = served.leader_epoch;
  }

  bool allows_unclean_election(const PartitionFacts& partition) const {
    const ClusterFacts& cluster = facts.clusters[partition.cluster];
    if (partition.unclean_is_asked) return true;
    for (const sim::Name scope : {partition.topic, sim::Name::none}) {
      const auto found = cluster.unclean_election.find(scope);
      if (found != cluster.unclean_election.end() && found->second != events::Stated::unset)
        return found->second == events::Stated::on;
    }
    return facts.settings_of(event.host, partition.cluster).flag("unclean.leader.election.enable");
  }

  void on(const events::UncleanElectionAsked& asked) const {
    facts.partitions[facts.partition_id(asked.partition)].unclean_is_asked = true;
  }

  PartitionFacts& create_if_absent(const events::PartitionChanged& change) const {
    const PartitionId known = facts.partition_id(change.partition);
    const PartitionId id = facts.partitions[known].deleted_at == never ? known : facts.add_partition(change.partition);
    PartitionFacts& partition = facts.partitions[id];
    if (!partition.exists()) {
      if (id != known) partition.predecessor = known;
      partition.topic_id = change.topic_id;
      partition.topic = change.topic;
      partition.cluster = change.cluster;
      partition.internal = facts.is_internal(change.topic);
      facts.topics[change.topic].partitions.push_back(id);
    }
    return partition;
  }

  void on(const events::PartitionChanged& change) const {
    if (!facts.clusters[change.cluster].advance_to(change.metadata_offset)) return;
    PartitionFacts& partition = create_if_absent(change);
    const sim::HostId leader = facts.broker_host(change.cluster, change.leader);
    if (leader != partition.leader || partition.terms.empty()) {
      if (leader != sim::no_host && !partition.terms.empty() && !partition.internal) {
        facts.tally.add(Metric::elections, {.topic = partition.topic, .partition = partition.name});
      }
      Term& term = partition.terms.emplace_back(Term{change.leader_epoch, leader, event.at, change.election});
      term.unclean_is_allowed = change.election == events::Election::unclean && allows_unclean_election(partition);
      term.was_alone_in_isr = partition.isr.size() == 1;
      if (leader != sim::no_host) partition.unclean_is_asked = false;
    }
    if (is_unclean(change.election)) partition.unclean_epoch = change.leader_epoch;
    if (leader == sim::no_host) lose_leader(partition);
    const Brokers isr = facts.brokers_in(change.isr);
    if (isr.data() != partition.isr.data()) partition.isr_changes.push_back({event.at, isr});
    partition.partition_epoch = change.partition_epoch;
    partition.leader = leader;
    if (partition.leader_epoch >= 0 && partition.leader_epoch != change.leader_epoch)
      partition.epoch_changes.push_back(event.at);
    partition.leader_epoch = change.leader_epoch;
    partition.assigned = facts.brokers_in(change.replicas);
    partition.isr = isr;
    check_isr(partition);
  }

  void on(const events::TopicDeleted& deleted) const {
    if (!facts.clusters[deleted.cluster].advance_to(deleted.metadata_offset)) return;
    for (const PartitionId id : facts.topics[deleted.topic].partitions) facts.partitions[id].deleted_at = event.at;
    facts.topics.erase(deleted.topic);
    facts.clusters[deleted.cluster].unclean_election.erase(deleted.topic);
  }

  void on(const events::TopicAutoCreated& created) const { facts.topics[created.topic].auto_created = true; }

  void on(const sim::ProcessEnded& ended) const {
    const FaultId ending = facts.hosts[event.host].last_ending;
    for_each_own_replica([&](PartitionFacts& partition, ReplicaFacts& replica) {
      replica.open = false;
      replica.led_epoch = -1;
      if (ended.how != sim::Ending::stopped) replica.unclean_end = ending;
      if (ended.how == sim::Ending::powered_off) replica.power_cut = ending;
      if (partition.leader == event.host) lose_leader(partition);
    });
  }

  void on(const sim::DiskChanged& change) const {
    if (change.fault != sim::DiskFault::wipe && change.fault != sim::DiskFault::corrupt) return;
    const auto fault = static_cast<FaultId>(facts.faults.size()) - 1;
    // "orders-0/00000000000000000042.log"
    const std::string_view path = facts.text_of(facts.hosts[event.host].corrupted_file);
    const size_t slash = path.find('/');
    for_each_own_replica([&](PartitionFacts& partition, ReplicaFacts& replica) {
      if (replica.directory != change.disk) return;
      int64_t from = 0;
      if (change.fault == sim::DiskFault::corrupt) {
        if (facts.plain_text_of(partition.name) != path.substr(0, slash)) return;
        std::from_chars(path.data() + slash + 1, path.data() + path.size(), from);
      }
      replica.damage = fault;
      if (change.fault == sim::DiskFault::corrupt || replica.open)
        partition.damages.push_back({fault, Offset::of(from)});
    });
  }
};

}  // namespace

bool track_partitions(Facts& facts, const sim::Event& event) {
  return dispatch<events::LogAppended, events::HighWatermarkMoved, events::FollowerHighWatermarkMoved,
                  events::ReadReplicaChanged, events::BatchAccepted, events::UncleanElectionAsked,
                  events::PartitionChanged, events::BecameLeader, events::LogOpened, events::LogPlaced,
                  events::LogRemoved, events::FollowerTruncating, events::LogTruncated, events::LogStartMoved,
                  events::LogCompacted, events::EndOffsetServed, events::TopicDeleted, events::TopicAutoCreated,
                  sim::ProcessEnded, sim::DiskChanged>(event, PartitionHandler{facts, event});
}

}  // namespace klamm::check
