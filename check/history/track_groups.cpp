// Follows each group through its partitions, and each record through the group.
#include <algorithm>

#include "check/history/facts.h"
#include "protocol/events/batches.h"
#include "protocol/events/consumer_protocol.h"
#include "protocol/events/transactions.h"
#include "sim/events.h"

namespace klamm::check {
namespace {

void add_partition(GroupFacts& group, PartitionId id, const PartitionFacts& partition) {
  for (const Subscription& subscription : group.subscriptions) {
    if (subscription.to != partition.topic && subscription.to != partition.name) continue;
    Progress& progress = group.progress[id];
    if (progress.client == sim::Name::none) progress.client = subscription.client;
    progress.read_committed |= subscription.read_committed;
  }
}

}  // namespace

class GroupTracker::Handler {
 public:
  Handler(GroupTracker& tracker, const sim::Event& event) : tracker_(tracker), facts_(tracker.facts_), event_(event) {}

  void on(const events::ConsumerStarted& started) {
    HostFacts& host = facts_.hosts[event_.host];
    if (host.declared_group == none && started.group == sim::Name::none) return;
    const GroupId group_id = host.declared_group != none ? host.declared_group : facts_.group_id(started.group);
    const auto id = static_cast<ConsumerId>(facts_.consumers.size());
    facts_.consumers.push_back({event_.host, host.client != sim::Name::none ? host.client : started.client, group_id,
                                started, event_.at, facts_.sources.is_real_client(event_.host)});
    host.by_serial[started.consumer] = tracker_.consumer_on_[event_.host] = id;
    facts_.groups[group_id].live_consumers.push_back(id);
  }

  void on(const events::ConsumerProtocolJoin& /*join*/) { facts_.hosts[event_.host].speaks_consumer_protocol = true; }

  void on(const events::OwnershipChanged& change) {
    ConsumerFacts* consumer = find_consumer(change.consumer);
    if (consumer == nullptr) return;
    const PartitionId id = facts_.partition_id(change.partition);
    const PartitionFacts& partition = facts_.partitions[id];
    GroupFacts& group = facts_.groups[consumer->group];
    Position& position = consumer->positions[id];
    position.owned = change.ownership == events::Ownership::assigned;
    position.next = -1;
    position.last_handed = none;
    position.is_inherited = false;
    if (position.owned) position.assigned_at = event_.at;
    if (!position.owned) position.had_fallen_from = std::exchange(position.fell_from, Offset{0});
    if (change.ownership == events::Ownership::revoked) position.uncommitted_since = consumer->last_commit_begun;
    group.progress[id].revoked_at = change.ownership == events::Ownership::revoked ? event_.at : never;
    if (!position.owned) facts_.tally.add(Metric::revoked, scopes_of(*consumer, partition));
    if (change.ownership == events::Ownership::lost) disruption(group, DisruptionKind::partitions_lost);
    if (!group.declared && !partition.internal && group.progress[id].client == sim::Name::none) {
      tracker_.subscribe(consumer->group, {consumer->client, partition.name, consumer->settings.read_committed != 0});
    }
  }

  void on(const events::PositionSet& set) {
    ConsumerFacts* consumer = find_consumer(set.consumer);
    if (consumer == nullptr) return;
    const PartitionId id = facts_.partition_id(set.partition);
    Position& position = consumer->positions[id];
    if (set.source == events::PositionSource::truncation || set.source == events::PositionSource::out_of_range)
      position.fell_from = std::max(position.fell_from, position.next);
    position.next = set.offset;
    note_seek(*consumer, id, set);
    if (takes_up_failed_batch(*consumer, id, set)) {
      Offset& handed_to = facts_.groups[consumer->group].progress[id].handed_to;
      handed_to = std::max(handed_to, set.offset);
      return;
    }
    position.source = set.source;
    position.last_handed = none;
    position.is_inherited = false;
    GroupFacts& group = facts_.groups[consumer->group];
    Progress& progress = group.progress[id];
    progress.last_set = set.offset;
    progress.last_set_at = set.source == events::PositionSource::committed ? progress.committed_at : event_.at;
    const Offset from =
        set.source == events::PositionSource::committed ? progress.handed_to : come_to(progress, id, set.source);
    const bool is_known =
        !progress.jumps.empty() && progress.jumps.back().from <= from && set.offset <= progress.jumps.back().to;
    if (set.offset > from && !is_known)
      progress.jumps.push_back({event_.at, id_of(set.consumer), from, set.offset, set.source});
    if (set.source != events::PositionSource::committed) {
      if (set.offset < progress.handed_to) progress.rewinds.push_back({event_.at, set.offset, set.source});
      if (set.offset > progress.committed) progress.moved_to = std::max(progress.moved_to, set.offset);
    }
    // What the group finished above a cut says nothing of the records that are there now.
    const bool is_truncated = set.source == events::PositionSource::truncation;
    if (const Offset reached = is_truncated ? set.offset : std::max(set.offset, come_to(progress, id, set.source));
        is_truncated || reached < progress.finished_to) {
      progress.handed_to = reached;
      progress.finished_to = std::min(progress.finished_to, reached);
    }
    measure_lag(group, id);
  }

  void on(const events::RecordHanded& handed) {
    ConsumerFacts* consumer = find_consumer(handed.consumer);
    if (consumer == nullptr) return;
    const ConsumerId consumer_id = id_of(handed.consumer);
    const PartitionId partition = fetched_from(handed);
    const PartitionId named = facts_.partition_id(handed.partition);
    GroupFacts& group = facts_.groups[consumer->group];
    // A broker that is behind may still answer from a deleted topic, at the position in the new one.
    if (!consumer->is_real && !group.is_queue && partition == named) check_position(consumer_id, partition, handed);
    if (consumer->positions[named].is_sought) forget_seek(consumer_id, named);
    if (Position& latest = consumer->positions[named]; latest.is_inherited) {
      latest.next = handed.offset + 1;
      latest.is_inherited = facts_.partitions[partition].deleted_at != never;
      if (!latest.is_inherited) group.progress[partition].inherited = handed.offset;
    }
    // A real client reports records as it finishes them, which need not be in their order.
    Offset& next = consumer->positions[partition].next;
    next = consumer->is_real ? std::max(next, handed.offset + 1) : handed.offset + 1;
    Progress& progress = group.progress[partition];
    progress.handed_to = std::max(progress.handed_to, handed.offset + 1);
    progress.last_handed_at = event_.at;
    progress.handed_epoch = handed.leader_epoch;

    const CopyId id = facts_.find_copy(facts_.partitions[partition], handed.offset, handed.leader_epoch);
    consumer->positions[partition].last_handed = id;
    if (id == none) return;
    const Copy copy = facts_.copies[id];
    if (copy.readable_at == never) facts_.copies.edit(id).readable_at = event_.at;
    group.copies[id].handed_at = event_.at;
    group.copies[id].handed_to = consumer_id;
    Reading& reading = facts_.reading_for(group, copy.record);
    reading.first_handed_at = std::min(reading.first_handed_at, event_.at);
    reading.handed_to = consumer_id;
    if (!facts_.hosts[event_.host].commit) process(consumer_id, id);
  }

  void on(const events::BatchFailed& failed) {
    tracker_.culprit_on_[event_.host] =
        facts_.copy_handed_to(event_.host, failed.partition, failed.offset, failed.leader_epoch);
  }

  void on(const events::RecordHandled& handled) {
    ConsumerId consumer_id = tracker_.consumer_on_.get(event_.host);
    const CopyId id = facts_.copy_handed_to(event_.host, handled.partition, handled.offset, handled.leader_epoch);
    if (consumer_id == none || id == none) return;
    // An application may have further consumers, as a mirror does to look up its offsets.
    const ConsumerId taker = facts_.groups[facts_.consumers[consumer_id].group].copies.get(id).handed_to;
    if (taker != none && facts_.consumers[taker].host == event_.host) consumer_id = taker;
    const Copy copy = facts_.copies[id];
    const PartitionId partition = copy.partition;
    const ConsumerFacts& consumer = facts_.consumers[consumer_id];
    Reading& reading = facts_.reading_for(facts_.groups[consumer.group], copy.record);
    reading.handed_to = consumer_id;
    switch (handled.handling) {
      case events::Handling::processed: process(consumer_id, id); break;
      case events::Handling::deduplicated: reading.deduplicated = true; break;
      case events::Handling::dead_lettered:
        if (!std::exchange(reading.dead_lettered, true)) {
          facts_.tally.add(Metric::dead_lettered, scopes_of(consumer, facts_.partitions[partition]));
        }
        break;
      case events::Handling::given_up:
        reading.given_up = true;
        note_failure(facts_.groups[consumer.group], reading, id);
        break;
      case events::Handling::failed:
      case events::Handling::undecodable:
        reading.undecodable |= handled.handling == events::Handling::undecodable;
        ++reading.failures;
        note_failure(facts_.groups[consumer.group], reading, id);
        break;
    }
  }

  void on(const events::HighWatermarkMoved& moved) {
    const PartitionId id = facts_.partition_id(moved.partition);
    for (GroupFacts& group : facts_.groups) measure_lag(group, id);
  }

  void on(const events::PartitionChanged& change) {
    const PartitionId id = facts_.partition_id(change.partition);
    const PartitionFacts& partition = facts_.partitions[id];
    for (GroupFacts& group : facts_.groups) add_partition(group, id, partition);
    if (partition.predecessor == none) return;
    // A consumer knows its partitions by name.
    for (ConsumerFacts& consumer : facts_.consumers) {
      Position kept = consumer.positions.get(partition.predecessor);
      if (!kept.owned) continue;
      consumer.positions[partition.predecessor].owned = false;
      kept.last_handed = none;
      kept.is_inherited = kept.next >= 0;
      consumer.positions[id] = kept;
    }
  }

  sim::Instant when_it_fitted(const events::OffsetCommitted& committed, const GroupFacts& group,
                              const Progress& progress) const {
    // An earlier commit that a coordinator finds in its log may be of any age.
    if (committed.source == events::CommitSource::log) return {};
    const bool is_position = !group.live_consumers.empty() || committed.offset == progress.handed_to;
    return is_position ? std::max(progress.last_handed_at, progress.last_set_at) : event_.at;
  }

  void on(const events::OffsetCommitted& committed) {
    GroupFacts& group = facts_.group_named(committed.group);
    Progress& progress = group.progress[facts_.partition_id(committed.partition)];
    if (committed.offset < progress.committed)
      disruption(group, DisruptionKind::offset_lowered, committed.partition, committed.offset);
    if (committed.offset != progress.committed) {
      progress.committed_at = when_it_fitted(committed, group, progress);
      progress.committed_since = committed.source == events::CommitSource::request ? event_.at : sim::Instant::min();
    }
    progress.committed = committed.offset;
    if (committed.source == events::CommitSource::request)
      progress.moved_to = std::max(progress.moved_to, committed.offset);
  }

  void on(const events::OffsetStored& stored) {
    if (GroupFacts* group = own_group())
      group->progress[facts_.partition_id(stored.partition)].committed = stored.offset;
  }

  void on(const events::OffsetExpired& expired) {
    GroupFacts& group = facts_.group_named(expired.group);
    const PartitionId id = facts_.partition_id(expired.partition);
    // A live group keeps only the offsets of what it subscribes to (KIP-496).
    const auto owns_it = [&](ConsumerId consumer) { return facts_.consumers[consumer].positions.get(id).owned; };
    Progress& progress = group.progress[id];
    progress.expiry = {event_.at, expired.retention_ms,
                       expired.members > 0 && std::ranges::any_of(group.live_consumers, owns_it),
                       progress.committed_since};
  }

  void on(const events::GroupStateChanged& change) {
    GroupFacts& group = facts_.group_named(change.group);
    if (group.is_queue) return;
    const bool has_members = change.state != events::GroupState::empty && change.state != events::GroupState::dead;
    if (change.generation > group.generation && has_members) facts_.count_rebalance(group);
    if (change.state != group.state || event_.host != group.state_told_by) {
      if (change.state == events::GroupState::completing_rebalance) note_standstills(group);
      group.state_since = event_.at;
      group.state_told_by = event_.host;
    }
    group.state = change.state;
    group.generation = change.generation;
    group.members = change.members;
    group.offsets_partition = change.offsets_partition;
  }

  void on(const events::MemberRemoved& removed) {
    if (removed.reason == events::RemovalReason::left) return;
    const DisruptionKind kind = removed.reason == events::RemovalReason::session_timeout
                                    ? DisruptionKind::session_timeout
                                : removed.reason == events::RemovalReason::replaced ? DisruptionKind::replaced
                                                                                    : DisruptionKind::rebalance_timeout;
    disruption(facts_.group_named(removed.group), kind, removed.client, removed.timeout_ms);
  }

  void on(const events::LastCommitBegun& begun) {
    if (ConsumerFacts* consumer = find_consumer(begun.consumer)) consumer->last_commit_begun = event_.at;
  }

  void on(const events::CommitFailed& failed) {
    if (const ConsumerFacts* consumer = find_consumer(failed.consumer)) {
      facts_.tally.add(Metric::failed_commits, {.client = consumer->client, .host = facts_.hosts[event_.host].name});
      disruption(facts_.groups[consumer->group], DisruptionKind::commit_failed, failed.error);
    }
  }

  void on(const events::PollIntervalExceeded& exceeded) {
    if (const ConsumerFacts* consumer = find_consumer(exceeded.consumer)) {
      disruption(facts_.groups[consumer->group], DisruptionKind::slow_poll, {},
                 consumer->settings.max_poll_interval_ms);
    }
  }

  void on(const events::TransactionEnded& ended) {
    GroupFacts* group = own_group();
    if (group != nullptr && ended.outcome != events::TransactionOutcome::committed) {
      disruption(*group, DisruptionKind::transaction_aborted);
    }
  }

  // The coordinator may abort a transaction long before its producer hears of it, if it ever does.
  void on(const events::TransactionDecided& decided) {
    if (decided.decision == events::TransactionDecision::commit ||
        decided.decision == events::TransactionDecision::abort)
      return;
    for (const ProducerFacts& producer : facts_.producers) {
      if (producer.settings.transactional_id != decided.transactional_id || producer.in_transaction.empty()) continue;
      const ConsumerId id = tracker_.consumer_on_.get(producer.host);
      if (id == none) continue;
      facts_.groups[facts_.consumers[id].group]
          .disruptions[static_cast<size_t>(DisruptionKind::transaction_aborted)]
          .push_back({event_.at, producer.host});
    }
  }

  // A pipeline replaces a producer that can do no more, and whose transaction took the work's offsets with it.
  void on(const events::ProducerClosed& closed) {
    GroupFacts* group = own_group();
    if (group != nullptr && !facts_.producers[id_of(closed.producer)].in_transaction.empty())
      disruption(*group, DisruptionKind::transaction_aborted);
  }

  void on(const events::ApplicationGaveUp& gave_up) {
    if (GroupFacts* group = own_group()) disruption(*group, DisruptionKind::gave_up, gave_up.error);
  }

  void on(const events::ConsumerClosed& closed) {
    if (const ConsumerFacts* consumer = find_consumer(closed.consumer)) {
      std::erase(facts_.groups[consumer->group].live_consumers, id_of(closed.consumer));
    }
  }

  void on(const sim::ProcessEnded& ended) {
    const FaultId ending = facts_.hosts[event_.host].last_ending;
    const bool died = ended.how == sim::Ending::killed || ended.how == sim::Ending::powered_off;
    for (ConsumerId id = 0; id < static_cast<ConsumerId>(facts_.consumers.size()); ++id) {
      ConsumerFacts& consumer = facts_.consumers[id];
      if (consumer.host != event_.host || consumer.ending != none) continue;
      consumer.ending = ending;
      GroupFacts& group = facts_.groups[consumer.group];
      const bool left_open = std::erase(group.live_consumers, id) > 0;
      disruption(group, died || left_open ? DisruptionKind::died : DisruptionKind::ended, {}, ending);
    }
  }

 private:
  ConsumerId id_of(int64_t serial) const { return facts_.hosts[event_.host].by_serial.get(serial); }

  // Null for a consumer without a group.
  ConsumerFacts* find_consumer(int64_t serial) const {
    const ConsumerId id = id_of(serial);
    return id == none ? nullptr : &facts_.consumers[id];
  }

  // How far the group has finished the log as it is now, for a position that takes no account of leader epochs.
  Offset come_to(const Progress& progress, PartitionId id, events::PositionSource source) const {
    Offset offset = progress.finished_to;
    const std::vector<Term>& terms = facts_.partitions[id].terms;
    for (auto term = terms.rbegin(); term != terms.rend() && term->epoch > progress.handed_epoch; ++term) {
      if (term->cuts() && source != events::PositionSource::truncation) offset = std::min(offset, term->cut_from);
    }
    return offset;
  }

  // What a consumer has buffered may be of a topic that has since been deleted and made again.
  PartitionId fetched_from(const events::RecordHanded& handed) const {
    const PartitionId latest = facts_.partition_id(handed.partition);
    if (facts_.partitions[latest].predecessor == none) return latest;
    for (PartitionId id = latest; id != none; id = facts_.partitions[id].predecessor) {
      const CopyId copy = facts_.find_copy(facts_.partitions[id], handed.offset, handed.leader_epoch);
      if (copy != none && facts_.copies[copy].at <= event_.at - sim::Duration{handed.buffered_us}) return id;
    }
    return latest;
  }

  // Within one leader epoch there is one log, so what lies between the position and the record is known for certain.
  void check_position(ConsumerId id, PartitionId partition_id, const events::RecordHanded& handed) const {
    const ConsumerFacts& consumer = facts_.consumers[id];
    const Position& position = consumer.positions.get(partition_id);
    if (position.next < 0 || position.next == handed.offset || position.is_inherited) return;
    const PartitionFacts& partition = facts_.partitions[partition_id];
    bool is_astray = handed.offset < position.next;
    for (Offset offset = std::max(position.next, partition.compacted_to); offset < handed.offset && !is_astray;
         ++offset) {
      const CopyId between = facts_.find_copy(partition, offset, handed.leader_epoch);
      is_astray = between != none &&
                  (consumer.settings.read_committed == 0 || facts_.copies[between].marker == Marker::not_transactional);
    }
    // Its position may have passed markers that an election has since cut.
    const auto cut_there = [&](const Term& term) {
      return term.cuts() && term.cut_from < handed.offset && position.next < term.cut_to;
    };
    if (!is_astray || std::ranges::any_of(partition.terms, cut_there)) return;
    facts_.breaches.push_back({.invariant = Metric::poll_follows_position,
                               .at = event_.at,
                               .host = event_.host,
                               .partition = partition_id,
                               .found = handed.offset,
                               .required = position.next,
                               .group = consumer.group,
                               .consumer = id});
  }

  GroupFacts* own_group() const {
    const ConsumerId id = tracker_.consumer_on_.get(event_.host);
    return id == none ? nullptr : &facts_.groups[facts_.consumers[id].group];
  }

  Scopes scopes_of(const ConsumerFacts& consumer, const PartitionFacts& partition) const {
    return {consumer.client, facts_.hosts[consumer.host].name, partition.topic, partition.name};
  }

  void disruption(GroupFacts& group, DisruptionKind kind, sim::Name detail = {}, int64_t amount = 0) const {
    group.disruptions[static_cast<size_t>(kind)].push_back({event_.at, event_.host, detail, amount});
  }

  // At the end of one coordinator's wait for joins. A member that closes has revoked before that began.
  void note_standstills(GroupFacts& group) const {
    if (group.state != events::GroupState::preparing_rebalance || group.state_told_by != event_.host) return;
    for (PartitionId id = 0; id < std::ssize(facts_.partitions); ++id) {
      const Progress& progress = group.progress.get(id);
      if (progress.revoked_at == never || progress.revoked_at < group.state_since) continue;
      const Standstill standstill{progress.revoked_at, event_.at};
      if (standstill.length() > progress.longest_standstill.length())
        group.progress[id].longest_standstill = standstill;
    }
  }

  void note_seek(ConsumerFacts& consumer, PartitionId id, const events::PositionSet& set) const {
    const bool is_seek = set.source == events::PositionSource::seek;
    if (is_seek && consumer.positions[id].is_sought) forget_seek(id_of(set.consumer), id);
    consumer.positions[id].is_sought = is_seek;
    if (is_seek)
      facts_.groups[consumer.group].progress[id].last_seeks.push_back({event_.at, id_of(set.consumer), set.offset});
  }

  void forget_seek(ConsumerId consumer_id, PartitionId id) const {
    ConsumerFacts& consumer = facts_.consumers[consumer_id];
    std::vector<LastSeek>& seeks = facts_.groups[consumer.group].progress[id].last_seeks;
    const auto own = std::ranges::find(seeks.rbegin(), seeks.rend(), consumer_id, &LastSeek::consumer);
    if (own != seeks.rend()) seeks.erase(std::next(own).base());
    consumer.positions[id].is_sought = false;
  }

  // The application has gone back for the wait, and now goes to the end of the records that it still holds.
  bool takes_up_failed_batch(const ConsumerFacts& consumer, PartitionId id, const events::PositionSet& set) const {
    if (set.source != events::PositionSource::seek || tracker_.culprit_on_.get(event_.host) == none) return false;
    const GroupFacts& group = facts_.groups[consumer.group];
    const Progress& progress = group.progress.get(id);
    const CopyId last = facts_.find_copy(facts_.partitions[id], set.offset - 1, progress.handed_epoch);
    if (last == none || set.offset <= progress.last_set) return false;
    const Reading reading = facts_.reading_of(group, facts_.copies[last].record);
    return reading.failed_with != none && !reading.undecodable && !reading.given_up && !reading.dealt_with();
  }

  void note_failure(GroupFacts& group, Reading& reading, CopyId copy) const {
    const CopyId culprit = tracker_.culprit_on_.get(event_.host);
    reading.failed_with = culprit != none ? facts_.copies[culprit].record : none;
    if (reading.failed_at != never) return;
    reading.failed_at = event_.at;
    group.failed_copies.push_back(copy);
  }

  void measure_lag(GroupFacts& group, PartitionId id) const {
    if (group.progress.get(id).client == sim::Name::none) return;
    const PartitionFacts& partition = facts_.partitions[id];
    Progress& progress = group.progress[id];

    const int64_t behind =
        partition.committed.end() - std::max({progress.finished_to, progress.last_set, partition.removed_to()});
    const int64_t lag = std::max<int64_t>(behind, 0);
    group.lag += lag - progress.lag;
    if (lag <= std::exchange(progress.lag, lag)) return;
    facts_.tally.raise(Metric::max_lag, {.topic = partition.topic, .partition = partition.name}, lag);
    facts_.tally.raise(Metric::max_lag, {.client = progress.client}, group.lag);
  }

  void measure_rate(sim::Name client) const {
    const int64_t number = event_.at.time_since_epoch() / 1s;
    Second& second = tracker_.seconds_[client];
    if (second.number != number) second = {number, 0};
    facts_.tally.raise(Metric::max_rate, {.client = client, .in_total = client == sim::Name::none}, ++second.finished);
  }

  void count_work(GroupFacts& group, Metric metric, const Scopes& scopes) const {
    facts_.tally.add(metric, scopes);
    if (group.is_judged_by_fetches()) group.fetching.as_reported.add(metric, scopes);
    if (group.is_queue) facts_.queues[group.name].as_reported.add(metric, scopes);
  }

  void process(ConsumerId consumer_id, CopyId id) const {
    const ConsumerFacts& consumer = facts_.consumers[consumer_id];
    const Copy& copy = facts_.copies[id];
    const Scopes scopes = scopes_of(consumer, facts_.partitions[copy.partition]);
    GroupFacts& group = facts_.groups[consumer.group];
    count_work(group, Metric::processed, scopes);
    measure_rate(consumer.client);
    measure_rate(sim::Name::none);
    Progress& progress = group.progress[copy.partition];
    progress.finished_to = std::max(progress.finished_to, copy.offset + 1);
    measure_lag(group, copy.partition);

    Reading& reading = facts_.reading_for(group, copy.record);
    const ConsumerId earlier_by = group.copies.get(id).finished_by;
    const bool same_offset = earlier_by != none;
    if (!same_offset) group.copies[id].finished_by = consumer_id;
    if (reading.finished_at == never) {
      reading.finished_at = event_.at;
      reading.finished_as = id;
      const sim::Duration delay = event_.at - std::min(copy.readable_at, event_.at);
      if (delay > progress.longest_delay.length) progress.longest_delay = {delay, id, consumer_id};
      facts_.tally.raise(Metric::max_delay, scopes, delay.count());
      check_order(group, consumer_id, id, scopes);
      return;
    }
    const bool repeated = !std::exchange(reading.repeated, true);
    const bool reprocessed = same_offset && !std::exchange(reading.reprocessed, true);
    if (repeated) count_work(group, Metric::repeated, scopes);
    if (reprocessed) count_work(group, Metric::reprocessed, scopes);
    if (!repeated && !reprocessed) return;
    const Position& position = consumer.positions.get(copy.partition);
    Repeat repeat{id, consumer_id, event_.at, position.source, same_offset, repeated, reading.finished_as, earlier_by};
    if (same_offset) {
      const Position& earlier = facts_.consumers[earlier_by].positions.get(copy.partition);
      repeat.owned_since = std::min({position.assigned_at, earlier.assigned_at, reading.first_handed_at});
      repeat.was_read_in_rebalance = reading.first_handed_at >= earlier.uncommitted_since;
      repeat.was_below_old_position = copy.offset < earlier.had_fallen_from;
      repeat.both_own =
          earlier_by != consumer_id && position.owned && earlier.owned && facts_.consumers[earlier_by].ending == none;
    }
    group.repeats.push_back(repeat);
  }

  void check_order(GroupFacts& group, ConsumerId consumer, CopyId id, const Scopes& scopes) const {
    const auto origin_of = [this](CopyId copy) { return facts_.records[facts_.copies[copy].record].origin; };
    const Record& origin = facts_.records[origin_of(id)];
    CopyId& newest = origin.key != none ? group.newest_of_key[origin.key] : group.newest_of_producer[origin.client];
    if (newest == none || origin_of(newest) <= origin_of(id)) {
      newest = id;
      return;
    }
    count_work(group, Metric::out_of_order, scopes);
    group.inversions.push_back({id, newest, consumer, event_.at});
  }

  GroupTracker& tracker_;
  Facts& facts_;
  const sim::Event& event_;
};

void GroupTracker::subscribe(GroupId id, const Subscription& subscription) {
  GroupFacts& group = facts_.groups[id];
  group.subscriptions.push_back(subscription);
  if (std::ranges::count(group.clients, subscription.client) == 0) group.clients.push_back(subscription.client);
  for (const PartitionFacts& partition : facts_.partitions) add_partition(group, facts_.id_of(partition), partition);
}

bool GroupTracker::track(const sim::Event& event) {
  return dispatch<events::RecordHanded, events::RecordHandled, events::HighWatermarkMoved, events::OffsetCommitted,
                  events::OffsetStored, events::PartitionChanged, events::PositionSet, events::OwnershipChanged,
                  events::GroupStateChanged, events::MemberRemoved, events::OffsetExpired, events::CommitFailed,
                  events::LastCommitBegun, events::PollIntervalExceeded, events::TransactionEnded,
                  events::TransactionDecided, events::ProducerClosed, events::ApplicationGaveUp,
                  events::ConsumerStarted, events::ConsumerClosed, events::BatchFailed, events::ConsumerProtocolJoin,
                  sim::ProcessEnded>(event, Handler{*this, event});
}

}  // namespace klamm::check
