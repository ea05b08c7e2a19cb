#include "check/history/facts.h"

#include <algorithm>
#include <charconv>

#include "protocol/api_key.h"
#include "sim/text/words.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

constexpr std::string_view streams_endings[] = {"-changelog", "-repartition", "-registration-topic", "-response-topic"};

}  // namespace

const std::string& Facts::text_of(sim::Name name) const { return world.names().text_of(name); }

bool Facts::is_internal(sim::Name topic) const {
  const std::string_view plain = plain_text_of(topic);
  return plain.starts_with("__") || plain == "_schemas";
}

bool Facts::is_of_framework(sim::Name topic) const {
  if (!sources.has_programs()) return false;
  const std::string& name = text_of(topic);
  const auto ends_with = [&](std::string_view ending) { return name.ends_with(ending); };
  if (std::ranges::any_of(streams_endings, ends_with)) {
    return std::ranges::any_of(groups,
                               [&](const GroupFacts& group) { return name.starts_with(text_of(group.name) + "-"); });
  }
  const auto found = topics.find(topic);
  const bool is_compacted = found != topics.end() && !found->second.partitions.empty() &&
                            partitions[found->second.partitions.front()].compacted;
  return is_compacted && contains_any(name, {"offset", "status", "config"}) && contains_any(name, {"connect"});
}

void Facts::meet_hosts() {
  while (hosts.size() < world.hosts().size()) {
    const sim::Name name = world.names().intern(world.hosts()[hosts.size()]->name());
    hosts.emplace_back().name = name;
  }
}

FaultId Facts::dead_end_of(sim::HostId host, sim::Instant from, sim::Instant to) const {
  to = std::min(to, world.now());
  const auto found = std::ranges::find_if(faults, [&](const Fault& fault) {
    return is_dead_end(fault.kind) && fault.host == host && fault.from <= to && fault.until >= from + (to - from) / 2;
  });
  return found == faults.end() ? none : static_cast<FaultId>(found - faults.begin());
}

sim::HostId Facts::broker_host(sim::Name cluster, int64_t broker) const {
  const auto found = clusters.find(cluster);
  return found == clusters.end() || broker < 0 ? sim::no_host : found->second.broker_hosts.get(broker);
}

Brokers Facts::brokers_in(sim::Name list) {
  const auto [entry, is_new] = broker_lists.try_emplace(list);
  if (is_new) {
    const std::string& text = text_of(list);
    for (size_t at = 0; at < text.size(); ++at) {
      at = std::from_chars(text.data() + at, text.data() + text.size(), entry->second.emplace_back()).ptr - text.data();
    }
  }
  return entry->second;
}

const PartitionFacts* Facts::find_partition(sim::Name name) const {
  const PartitionId id = partition_ids.get(name);
  return id != none && partitions[id].exists() ? &partitions[id] : nullptr;
}

PartitionId Facts::add_partition(sim::Name name) {
  partitions.emplace_back().name = name;
  return partition_ids[name] = static_cast<PartitionId>(partitions.size()) - 1;
}

PartitionId Facts::partition_on(sim::HostId broker, sim::Name name) {
  const PartitionId latest = partition_id(name);
  for (PartitionId id = partitions[latest].predecessor; id != none; id = partitions[id].predecessor) {
    const ReplicaFacts* replica = partitions[id].replica_on(broker);
    if (replica != nullptr && replica->open) return id;
  }
  return latest;
}

GroupId Facts::group_id(sim::Name name) {
  if (group_ids.get(name) != none) return group_ids.get(name);
  const auto id = static_cast<GroupId>(groups.size());
  GroupFacts group;
  group.name = name;
  group.home = id;
  if (clusters.size() > 1) {
    const auto twin = std::ranges::find_if(groups, [&](const GroupFacts& other) {
      return !other.is_mirror && plain_text_of(other.name) == plain_text_of(name);
    });
    if (twin != groups.end()) group.home = twin->home;
  }
  groups.push_back(std::move(group));
  return group_ids[name] = id;
}

CopyId Facts::find_copy(const PartitionFacts& partition, Offset offset, Epoch epoch) const {
  return find_copy_if(partition, offset, [&](CopyId id) {
    return epoch == LogEpochs::unknown ? copies[id].readable_at != never : copies[id].epoch == epoch;
  });
}

CopyId Facts::committed_copy(const PartitionFacts& partition, Offset offset) const {
  return offset < partition.committed.end() ? find_copy(partition, offset, partition.committed.epoch_at(offset)) : none;
}

CopyId Facts::copy_handed_to(sim::HostId host, sim::Name partition, Offset offset, Epoch epoch) {
  PartitionId id = partition_id(partition);
  CopyId latest = find_copy(partitions[id], offset, epoch);
  if (partitions[id].predecessor == none || hosts[host].declared_group == none) return latest;
  const GroupFacts& group = groups[hosts[host].declared_group];
  while ((id = partitions[id].predecessor) != none) {
    const CopyId copy = find_copy(partitions[id], offset, epoch);
    if (copy != none && (latest == none || group.copies.get(copy).handed_at > group.copies.get(latest).handed_at))
      latest = copy;
  }
  return latest;
}

std::vector<PartitionId> Facts::destinations_of(const Send& send) const {
  if (send.partition != none) return {send.partition};
  const auto topic = topics.find(records[send.record].topic);
  return topic != topics.end() ? topic->second.partitions : std::vector<PartitionId>{};
}

RecordId Facts::before_mirroring(RecordId record) const {
  while (true) {
    const Send& send = sends[records[record].first_send];
    if (send.input == none || !hosts[producers[send.producer].host].is_mirror) return record;
    record = copies[send.input].record;
  }
}

std::span<const TransactionEnd> Facts::transaction_ends_of(const ProducerFacts& producer) const {
  const auto found = transaction_ends.find(producer.settings.transactional_id);
  return found != transaction_ends.end() ? found->second : std::span<const TransactionEnd>{};
}

std::vector<ForcedAbort> Facts::timeouts_of(const ProducerFacts& producer) const {
  std::vector<ForcedAbort> timeouts;
  for (const ForcedAbort& abort : forced_aborts) {
    if (abort.timed_out && abort.transactional_id == producer.settings.transactional_id) timeouts.push_back(abort);
  }
  return timeouts;
}

void Facts::count_error(sim::Name client, sim::Name error) {
  tally.add(Metric::errors, {.client = client});
  ++errors[{sim::Name::none, error}];
  if (client != sim::Name::none) ++errors[{client, error}];
}

void Facts::count_rebalance(const GroupFacts& group) {
  tally.add(Metric::rebalances, {});
  for (const sim::Name client : group.clients) tally.add(Metric::rebalances, {.client = client, .in_total = false});
}

const ReplicaFacts* PartitionFacts::replica_on(sim::HostId host) const {
  for (const ReplicaFacts& replica : replicas) {
    if (replica.host == host) return replica.exists ? &replica : nullptr;
  }
  return nullptr;
}

const ReplicaFacts* PartitionFacts::acting_leader() const {
  const ReplicaFacts* replica = replica_on(leader);
  return replica != nullptr && replica->open && replica->led_epoch == leader_epoch ? replica : nullptr;
}

bool PartitionFacts::holds_committed(const ReplicaFacts& replica) const {
  const Offset last = committed.end() - 1;
  return last < 0 || replica.log.holds(last, committed.epoch_at(last));
}

const Term* PartitionFacts::term_at(sim::Instant at) const {
  const auto later = std::ranges::upper_bound(terms, at, {}, &Term::at);
  return later == terms.begin() ? nullptr : &*(later - 1);
}

sim::HostId PartitionFacts::leader_at(sim::Instant at) const {
  const Term* term = term_at(at);
  return term != nullptr ? term->leader : sim::no_host;
}

const Term* PartitionFacts::first_without(Offset offset, Epoch epoch, sim::Instant written_at,
                                          sim::Instant until) const {
  const Term* first = nullptr;
  for (const Term& term : terms) {
    if (!term.begun || !term.follows(epoch, written_at) || term.at > until) continue;
    // A deposed leader can take a record, lead again and only then commit it.
    if (term.log.holds(offset, epoch)) {
      if (term.log.epoch_at(offset) != LogEpochs::unknown) first = nullptr;
    } else if (first == nullptr) {
      first = &term;
    }
  }
  return first;
}

Brokers PartitionFacts::isr_at(sim::Instant at) const {
  const auto later = std::ranges::upper_bound(isr_changes, at, {}, &IsrChange::at);
  return later == isr_changes.begin() ? Brokers{} : (later - 1)->isr;
}

std::span<const Term> PartitionFacts::elections_behind(const Term& term) const {
  const Term* first = &term;
  while (first != terms.data() && !(first - 1)->begun) --first;
  return {first, &term + 1};
}

const Removal* PartitionFacts::removal_of(Offset offset) const {
  const auto found = std::ranges::upper_bound(removals, offset, {}, &Removal::to);
  return found == removals.end() ? nullptr : &*found;
}

}  // namespace klamm::check
