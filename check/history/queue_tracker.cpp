#include "check/history/queue_tracker.h"

#include <fmt/core.h>

#include <charconv>
#include <ranges>

#include "check/history/partition_for.h"
#include "check/history/queues.h"
#include "sim/text/words.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

constexpr std::string_view delivery_limit_setting = "group.share.delivery.count.limit";

ConsumerId member_on(const Facts& facts, const GroupFacts& group, sim::HostId host) {
  for (const ConsumerId id : group.live_consumers | std::views::reverse) {
    if (facts.consumers[id].host == host) return id;
  }
  return none;
}

sim::Name own_topic_of(Facts& facts, sim::HostId broker, std::string_view topic) {
  return facts.world.names().intern(events::scoped_name(facts.text_of(facts.hosts[broker].cluster), topic));
}

int64_t brokers_delivery_limit(const Facts& facts, sim::HostId broker) {
  const auto cluster = facts.clusters.find(facts.hosts[broker].cluster);
  const bool is_known = cluster != facts.clusters.end() && cluster->second.settings.exists(delivery_limit_setting);
  return is_known ? cluster->second.settings.integer(delivery_limit_setting) : QueueFacts{}.limit;
}

bool takes_writes(const PartitionFacts& partition) {
  return partition.acting_leader() != nullptr &&
         std::ssize(partition.isr) >= std::min<int64_t>(partition.min_isr, std::ssize(partition.assigned));
}

}  // namespace

GroupFacts& QueueTracker::share_group(sim::Name name, sim::HostId broker) {
  GroupFacts& group = facts_.group_named(name);
  QueueFacts& queue = facts_.queues[name];
  if (!std::exchange(group.is_queue, true)) group.state = events::GroupState::stable;
  queue.limit = queue.own_limit ? *queue.own_limit : brokers_delivery_limit(facts_, broker);
  return group;
}

void QueueTracker::configured(sim::Name group, std::string_view setting, std::string_view value) {
  if (!setting.starts_with("share.")) return;
  QueueFacts& queue = facts_.queues[group];
  const std::string word = lower_case(trim(value));
  if (setting == "share.auto.offset.reset") queue.starts_at_earliest = word == "earliest";
  if (setting == "share.isolation.level") queue.reads_committed = word == "read_committed";
  if (setting != "share.delivery.count.limit") return;
  int64_t limit = 0;
  std::from_chars(word.data(), word.data() + word.size(), limit);
  queue.own_limit = limit > 0 ? std::optional{limit} : std::nullopt;
  queue.highest_own_limit = std::max(queue.highest_own_limit, limit);
}

void QueueTracker::reset(sim::Name group) {
  const auto queue = facts_.queues.find(group);
  if (queue == facts_.queues.end()) return;
  queue->second.last_reset_at = facts_.world.now();
  queue->second.reset_at = std::min(queue->second.reset_at, facts_.world.now());
}

void QueueTracker::admitted(sim::Name name, sim::HostId client, sim::HostId coordinator, int64_t epoch,
                            bool has_partitions) {
  GroupFacts& group = share_group(name, coordinator);
  group.state = events::GroupState::stable;
  const PartitionId home = partition_for(facts_, own_topic_of(facts_, coordinator, "__consumer_offsets"),
                                         java_hash(std::string{facts_.plain_text_of(name)}));
  if (home != none) group.offsets_partition = facts_.partitions[home].name;
  if (const ConsumerId consumer = member_on(facts_, group, client); consumer != none && has_partitions)
    facts_.queues[name].assigned.insert(consumer);
  if (epoch > group.generation) facts_.count_rebalance(group);
  group.generation = std::max(group.generation, epoch);
}

void QueueTracker::asked(const ShareCall& call, PartitionId id, const protocol::Uuid& topic_id, int32_t index) {
  QueuePartition& partition = facts_.queues[call.group].partitions[id];
  if (partition.state_key >= 0) return;
  partition.state_topic = own_topic_of(facts_, call.broker, "__share_group_state");
  // SharePartitionKey.asCoordinatorKey
  partition.state_key =
      java_hash(fmt::format("{}:{}:{}", facts_.plain_text_of(call.group), protocol::to_string(topic_id), index));
  partition.first_asked_at = call.at;
}

Scopes QueueTracker::scopes_of(const Handout& handout) const {
  const PartitionFacts& partition = facts_.partitions[facts_.copies[handout.copy].partition];
  const sim::Name client = handout.consumer != none ? facts_.consumers[handout.consumer].client : sim::Name::none;
  return {client, facts_.hosts[handout.holder].name, partition.topic, partition.name};
}

void QueueTracker::delivered(const ShareCall& call, CopyId id, int32_t count, sim::Duration lock) {
  GroupFacts& group = share_group(call.group, call.broker);
  QueueFacts& queue = facts_.queues[call.group];
  const sim::Instant now = facts_.world.now();
  const Copy copy = facts_.copies[id];
  if (copy.readable_at == never) facts_.copies.edit(id).readable_at = now;
  if (lock > 0s) queue.lock = lock;
  const ReplicaFacts* replica = facts_.partitions[copy.partition].replica_on(call.broker);
  const ConsumerId consumer = member_on(facts_, group, call.client);
  const auto number = static_cast<HandoutId>(queue.handouts.size());
  const HandoutId earlier = std::exchange(queue.latest[id], number);
  queue.handouts.push_back({id, earlier, call.member, call.session, call.client, consumer, call.broker,
                            replica != nullptr ? replica->led_epoch : Epoch{-1}, count, call.at, now, queue.lock});
  if (earlier != none) queue.handouts[earlier].later = number;

  QueuePartition& partition = queue.partitions[copy.partition];
  partition.open_from = std::min(partition.open_from, copy.offset);
  partition.last_delivered_at = partition.last_asked_at = now;
  partition.empty_from = never;
  group.progress[copy.partition].read_committed = queue.reads_committed;
  if (consumer != none && facts_.consumers[consumer].is_real) {
    queue.is_real = true;
    queue.copy_count += earlier == none ? 1 : 0;
    if (queue.served.emplace(consumer, copy.partition).second && earlier == none) queue.openers.insert(id);
  }
  facts_.tally.raise(Metric::max_deliveries, scopes_of(queue.handouts[number]), count);
  check_delivery(group, queue.handouts[number]);
}

void QueueTracker::breach(Metric invariant, const GroupFacts& group, const Handout& handout, HandoutId other,
                          int64_t required) {
  const Copy copy = facts_.copies[handout.copy];
  facts_.breaches.push_back({.invariant = invariant,
                             .at = handout.at,
                             .host = handout.broker,
                             .partition = copy.partition,
                             .found = copy.offset,
                             .required = required,
                             .group = facts_.id_of(group),
                             .handout = other});
}

void QueueTracker::check_delivery(GroupFacts& group, const Handout& handout) {
  const QueueFacts& queue = facts_.queue_of(group);
  const int64_t limit =
      std::max({queue.limit, queue.highest_own_limit, brokers_delivery_limit(facts_, handout.broker)});
  if (handout.count > limit)
    breach(Metric::deliveries_are_limited, group, handout, queue.latest.get(handout.copy), limit);
  for (HandoutId id = handout.earlier; id != none; id = queue.handouts[id].earlier) {
    const Handout& before = queue.handouts[id];
    if (!before.was_finished_with() || !before.was_confirmed_in_time() || before.confirmed_at > handout.asked_at)
      continue;
    // A deposed leader hands out what it has in memory, until it next writes to the state topic.
    if (before.broker == handout.broker ? handout.leader_epoch >= before.leader_epoch
                                        : handout.leader_epoch > before.leader_epoch)
      return breach(Metric::acknowledgement_is_final, group, handout, id, 0);
  }
}

// Whoever has an acknowledgement confirmed within its lock and its session has held the record all along, unless the
// leader has loaded the partition anew.
void QueueTracker::check_sole_holder(GroupFacts& group, const ShareCall& call, const Handout& held) {
  const QueueFacts& queue = facts_.queue_of(group);
  if (!held.was_confirmed_in_time() || call.session != held.session ||
      queue.partitions.get(facts_.copies[held.copy].partition).last_error_at >= held.asked_at)
    return;
  for (HandoutId id = held.later; id != none; id = queue.handouts[id].later) {
    const Handout& rival = queue.handouts[id];
    if (rival.member != held.member && rival.broker == held.broker && rival.leader_epoch == held.leader_epoch &&
        rival.at < held.acknowledged_at && (rival.asked_at >= held.at || rival.count > held.count))
      return breach(Metric::one_holder_per_record, group, rival, queue.handouts[held.later].earlier, held.holder);
  }
}

void QueueTracker::found_empty(const ShareCall& call, PartitionId id, sim::Duration lock) {
  GroupFacts& group = share_group(call.group, call.broker);
  QueueFacts& queue = facts_.queues[call.group];
  QueuePartition& partition = queue.partitions[id];
  const PartitionFacts& log = facts_.partitions[id];
  if (lock > 0s) queue.lock = lock;
  group.progress[id].read_committed = queue.reads_committed;
  partition.last_asked_at = facts_.world.now();
  if (call.broker != log.leader) return;
  // A leader that has yet to read the partition's state answers just the same.
  const PartitionId state = state_partition_of(facts_, partition);
  const bool is_well = state != none && takes_writes(facts_.partitions[state]) &&
                       facts_.hosts[call.broker].open_faults.empty() &&
                       facts_.hosts[facts_.partitions[state].leader].open_faults.empty();
  if (std::exchange(partition.empty_epoch, log.leader_epoch) != log.leader_epoch || !is_well)
    partition.empty_from = never;
  if (!is_well) return;
  if (partition.empty_from == never) partition.empty_from = facts_.world.now();
  partition.empty_to = std::max(partition.empty_to, call.at);
}

void QueueTracker::failed(const ShareCall& call, PartitionId id, protocol::ErrorCode error) {
  QueuePartition& partition = facts_.queues[call.group].partitions[id];
  partition.last_error = error;
  partition.last_error_at = partition.last_asked_at = facts_.world.now();
  if (call.broker == facts_.partitions[id].leader) partition.empty_from = never;
}

void QueueTracker::lost_fetch(const ShareCall& call, std::span<const PartitionId> partitions, sim::Instant due) {
  QueueFacts& queue = facts_.queues[call.group];
  ++queue.lost_fetches;
  for (const PartitionId id : partitions)
    queue.partitions[id].empty_from = std::max(queue.partitions[id].empty_from, due);
}

void QueueTracker::acknowledged(const ShareCall& call, PartitionId partition, Offset offset, AcknowledgeType type,
                                std::vector<HandoutId>& handouts) {
  QueueFacts& queue = facts_.queues[call.group];
  HandoutId found = none;
  for (CopyId copy = facts_.partitions[partition].copy_at.get(offset); copy != none;
       copy = facts_.copies[copy].earlier_at_offset) {
    HandoutId id = queue.latest.get(copy);
    while (id != none && (queue.handouts[id].member != call.member || queue.handouts[id].broker != call.broker))
      id = queue.handouts[id].earlier;
    found = std::max(found, id);
  }
  if (found == none || queue.handouts[found].confirmed_at != never) return;
  Handout& handout = queue.handouts[found];
  queue.partitions[partition].empty_from = never;
  handouts.push_back(found);
  if (type == AcknowledgeType::renew) return;
  const bool is_real = handout.consumer != none && facts_.consumers[handout.consumer].is_real;
  if (is_real && type == AcknowledgeType::accept && !handout.was_accepted())
    queue.as_accepted.add(Metric::processed, scopes_of(handout));
  handout.acknowledged = type;
  handout.acknowledged_at = std::min(handout.acknowledged_at, call.at);
}

void QueueTracker::answered(const ShareCall& call, std::span<const HandoutId> handouts, protocol::ErrorCode error) {
  if (handouts.empty()) return;
  GroupFacts& group = facts_.group_named(call.group);
  QueueFacts& queue = facts_.queues[call.group];
  const PartitionId id = facts_.copies[queue.handouts[handouts.front()].copy].partition;
  QueuePartition& partition = queue.partitions[id];
  for (const HandoutId each : handouts) {
    Handout& handout = queue.handouts[each];
    handout.refused_with = error;
    if (error != protocol::ErrorCode::none) continue;
    if (handout.acknowledged_at > call.at) {
      if (facts_.world.now() < handout.locked_until) handout.locked_until = call.at + handout.lock;
      handout.unlocked_by = facts_.world.now() + handout.lock;
      continue;
    }
    handout.confirmed_at = facts_.world.now();
    partition.first_kept = std::min(partition.first_kept, facts_.copies[handout.copy].offset);
    check_sole_holder(group, call, handout);
  }
  if (error != protocol::ErrorCode::none) partition.last_error_at = facts_.world.now();
  const PartitionFacts& log = facts_.partitions[id];
  for (; partition.open_from < log.committed.end(); ++partition.open_from) {
    const CopyId copy = facts_.committed_copy(log, partition.open_from);
    if (copy != none && !is_closed(queue, copy)) break;
  }
}

void QueueTracker::writes_state(sim::Name group, PartitionId id, Offset start) {
  QueuePartition& partition = facts_.queues[group].partitions[id];
  if (start >= 0 && start < partition.written_start) partition.late_writes.emplace_back(facts_.world.now(), start);
  partition.written_start = std::max(partition.written_start, start);
}

void QueueTracker::closed(const ShareCall& call) { facts_.queues[call.group].closed.emplace(call.session, call.at); }

}  // namespace klamm::check
