#include "check/history/facts.h"

#include <algorithm>
#include <charconv>

#include "sim/world.h"

namespace klamm::check {

const std::string& Facts::text_of(sim::Name name) const { return world.names().text_of(name); }

bool Facts::is_internal(sim::Name topic) const {
  const std::string_view text = text_of(topic);
  const std::string_view plain = text.substr(text.find('/') + 1);
  return plain.starts_with("__") || plain == "_schemas";
}

void Facts::meet_hosts() {
  while (hosts.size() < world.hosts().size()) {
    const sim::Name name = world.names().intern(world.hosts()[hosts.size()]->name());
    hosts.emplace_back().name = name;
  }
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

GroupId Facts::group_id(sim::Name name) {
  GroupId& id = group_ids[name];
  if (id == none) {
    id = static_cast<GroupId>(groups.size());
    groups.emplace_back().name = name;
  }
  return id;
}

CopyId Facts::find_copy(const PartitionFacts& partition, int64_t offset, int64_t epoch) const {
  CopyId id = partition.copy_at.get(offset);
  while (id != none && (epoch == Lineage::unknown ? copies[id].readable_at == never : copies[id].epoch != epoch)) {
    id = copies[id].earlier_at_offset;
  }
  return id;
}

CopyId Facts::committed_copy(const PartitionFacts& partition, int64_t offset) const {
  return offset < partition.committed.end() ? find_copy(partition, offset, partition.committed.epoch_at(offset)) : none;
}

bool Facts::promises(protocol::Rule rule, sim::HostId client) const {
  return release.has(rule) && (client == sim::no_host || !hosts[client].release || hosts[client].release->has(rule));
}

bool Facts::metadata_is_suspect() const {
  const auto is_damaged = [](const HostFacts& host) { return host.metadata_damage != none; };
  const auto is_forgotten = [](const PartitionFacts& partition) { return partition.forgotten_by != none; };
  return std::count_if(hosts.begin(), hosts.end(), is_damaged) > 1 ||
         std::any_of(partitions.begin(), partitions.end(), is_forgotten);
}

void Facts::count_error(sim::Name client, sim::Name error) {
  tally.add(Metric::errors, {.client = client});
  ++errors[{sim::Name::none, error}];
  if (client != sim::Name::none) ++errors[{client, error}];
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
  const int64_t last = committed.end() - 1;
  return last < 0 || replica.log.holds(last, committed.epoch_at(last));
}

const Term* PartitionFacts::term_at(sim::Instant at) const {
  const auto later = std::partition_point(terms.begin(), terms.end(), [at](const Term& term) { return term.at <= at; });
  return later == terms.begin() ? nullptr : &*(later - 1);
}

Brokers PartitionFacts::isr_at(sim::Instant at) const {
  const auto later = std::partition_point(isr_changes.begin(), isr_changes.end(),
                                          [at](const IsrChange& change) { return change.at <= at; });
  return later == isr_changes.begin() ? Brokers{} : (later - 1)->isr;
}

const Removal* PartitionFacts::removal_of(int64_t offset) const {
  const auto found = std::partition_point(removals.begin(), removals.end(),
                                          [offset](const Removal& removal) { return removal.to <= offset; });
  return found == removals.end() ? nullptr : &*found;
}

}  // namespace klamm::check
