// Holds group coordinators to their word: an answered commit outlives them, and a stale member's is refused.
#include "check/history/facts.h"

namespace klamm::check {
namespace {

struct CommitHandler {
  Facts& facts;
  const sim::Event& event;

  void on(const events::GroupStateChanged& change) const {
    facts.group_named(change.group).views[event.host].generation = change.generation;
  }

  void on(const events::MemberRemoved& removed) const {
    facts.group_named(removed.group).views[event.host].removed_members.insert(removed.member);
  }

  // Under the consumer protocol, a member that was removed may have come back under its old id.
  void on(const events::GroupConverted& converted) const {
    GroupFacts& group = facts.group_named(converted.group);
    group.conversions.push_back({event.at, converted.protocol});
    group.views[event.host].removed_members.clear();
  }

  void on(const events::CommitAccepted& commit) const {
    const GroupId id = facts.group_id(commit.group);
    GroupFacts& group = facts.groups[id];
    if (commit.transactional != 0) {
      group.transactional_commits.push_back(event.at);
      // Under the consumer protocol the member goes with its own epoch, which the event leaves out.
      group.fences_transactions |= commit.generation >= 0 || commit.member != events::content_hash("");
    }
    const CoordinatorView& view = group.views[event.host];
    if (commit.generation < 0 ||
        (commit.generation == view.generation && !view.removed_members.contains(commit.member)))
      return;
    facts.breaches.push_back({.invariant = Metric::stale_commit_is_refused,
                              .at = event.at,
                              .host = event.host,
                              .found = commit.generation,
                              .required = view.generation,
                              .epoch = commit.transactional,
                              .group = id});
  }

  void lose(GroupId group, PartitionId offsets, sim::Name partition, const AckedCommit& commit,
            sim::HostId successor) const {
    facts.breaches.push_back({.invariant = Metric::acked_commit_survives,
                              .at = event.at,
                              .host = successor,
                              .partition = offsets,
                              .found = commit.last_offset,
                              .required = commit.offset,
                              .epoch = commit.last_epoch,
                              .group = group,
                              .subject = partition});
  }

  void on(const events::OffsetCommitted& committed) const {
    const GroupId id = facts.group_id(committed.group);
    GroupFacts& group = facts.groups[id];
    if (committed.offsets_partition == sim::Name::none) return;
    group.offsets_partition = committed.offsets_partition;
    if (committed.source == events::CommitSource::log) {
      group.views[event.host].loaded[committed.partition] = committed.log_offset;
      return;
    }
    const PartitionId offsets_id = facts.partition_on(event.host, committed.offsets_partition);
    const PartitionFacts& offsets = facts.partitions[offsets_id];
    const ReplicaFacts* own = offsets.replica_on(event.host);
    if (own == nullptr) return;
    const bool has_marker = committed.source == events::CommitSource::transaction;
    const Offset last = std::max(committed.log_offset, has_marker ? own->high_watermark - 1 : Offset{0});
    const AckedCommit commit{event.at, committed.offset, committed.log_offset, last, own->log.epoch_at(last)};
    if (offsets.begun_by == event.host || offsets.begun_by != offsets.leader) {
      group.acked_commits[committed.partition] = commit;
      return;
    }
    // A deposed coordinator answers, and its successor has loaded the group already.
    const ReplicaFacts* successor = offsets.replica_on(offsets.begun_by);
    if (successor != nullptr && !successor->log.holds(commit.last_offset, commit.last_epoch))
      lose(id, offsets_id, committed.partition, commit, successor->host);
  }

  void on(const events::OffsetTranslated& translated) const {
    facts.group_named(translated.group).progress[facts.partition_id(translated.partition)].translation = {
        event.at, event.at - sim::Duration{translated.age_us}, event.host, translated.upstream, translated.downstream};
  }

  void on(const events::OffsetRemoved& removed) const {
    facts.group_named(removed.group).acked_commits.erase(removed.partition);
  }

  void on(const events::GroupsLoaded& loaded) const {
    const PartitionId offsets_id = facts.partition_on(event.host, loaded.offsets_partition);
    const PartitionFacts& offsets = facts.partitions[offsets_id];
    const ReplicaFacts* own = offsets.replica_on(event.host);
    // One that is behind on the metadata loads a log that its successor has outgrown.
    const bool is_current = own != nullptr && own == offsets.acting_leader();
    for (GroupId id = 0; id < std::ssize(facts.groups); ++id) {
      GroupFacts& group = facts.groups[id];
      if (group.offsets_partition != loaded.offsets_partition) continue;
      CoordinatorView& view = group.views[event.host];
      std::erase_if(group.acked_commits, [&](const auto& entry) {
        const auto& [partition, commit] = entry;
        const auto found = view.loaded.find(partition);
        if (!is_current || (found != view.loaded.end() && found->second >= commit.log_offset &&
                            own->log.holds(commit.last_offset, commit.last_epoch)))
          return false;
        lose(id, offsets_id, partition, commit, event.host);
        return true;
      });
      view = {.generation = view.generation};
    }
  }
};

}  // namespace

bool track_commits(Facts& facts, const sim::Event& event) {
  return dispatch<events::CommitAccepted, events::OffsetCommitted, events::GroupStateChanged, events::MemberRemoved,
                  events::GroupConverted, events::OffsetRemoved, events::OffsetTranslated, events::GroupsLoaded>(
      event, CommitHandler{facts, event});
}

}  // namespace klamm::check
