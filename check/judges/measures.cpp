// The measures that are taken from the final state.
#include "check/judges/judges.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

void measure_partition(const Trial& trial, PartitionId id) {
  const PartitionFacts& partition = trial.facts.partitions[id];
  Tally& tally = trial.book.tally();
  const Scopes scopes{.topic = partition.topic, .partition = partition.name};
  const sim::Instant now = trial.facts.world.now();
  const sim::Instant since = std::min(partition.leaderless_since, now);
  tally.raise(Metric::unavailable, scopes, std::max(partition.unavailable, now - since).count());
  if (const ReplicaFacts* leader = partition.replica_on(partition.begun_by)) {
    tally.add(Metric::start, scopes, leader->start);
    tally.add(Metric::end, scopes, leader->log.end());
    tally.add(Metric::high_watermark, scopes, leader->high_watermark);
    tally.add(Metric::bytes, scopes, leader->size);
  }
  for (const CopyId copy : trial.logs.log_of(id)) {
    if (trial.logs.fate(copy) == Fate::stored) tally.add(Metric::stored, trial.scopes_of(trial.facts.copies[copy]));
  }
}

void measure_skew(const Trial& trial, sim::Name name, const TopicFacts& topic) {
  int64_t all = 0;
  int64_t fullest = 0;
  for (const PartitionId id : topic.partitions) {
    all += std::ssize(trial.logs.log_of(id));
    fullest = std::max(fullest, std::ssize(trial.logs.log_of(id)));
  }
  if (all > 0) trial.book.tally().raise(Metric::skew, {.topic = name}, fullest * 100 / all);
}

void measure_brokers(const Trial& trial) {
  const Facts& facts = trial.facts;
  Tally& tally = trial.book.tally();
  std::vector<int64_t> leaders(facts.hosts.size());
  std::vector<int64_t> replicas(facts.hosts.size());
  std::map<std::pair<sim::Name, sim::Name>, int64_t> directories;
  for (const PartitionFacts& partition : facts.partitions) {
    if (partition.internal || !partition.exists()) continue;
    for (const ReplicaFacts& replica : partition.replicas) {
      if (!replica.exists) continue;
      const sim::Name host = facts.hosts[replica.host].name;
      tally.add(Metric::bytes, {.host = host, .in_total = false}, replica.size);
      tally.raise(Metric::max_directory_bytes, {.host = host}, directories[{host, replica.directory}] += replica.size);
      if (replica.host == partition.leader) tally.raise(Metric::leaders, {.host = host}, ++leaders[replica.host]);
      if (contains(partition.assigned, facts.hosts[replica.host].broker)) {
        tally.raise(Metric::replicas, {.host = host}, ++replicas[replica.host]);
      }
    }
  }
}

void measure_idle_instances(const Trial& trial, const GroupFacts& group) {
  for (const ConsumerId id : group.live_consumers) {
    const ConsumerFacts& consumer = trial.facts.consumers[id];
    bool owns_any = false;
    for (size_t partition = 0; partition < trial.facts.partitions.size(); ++partition) {
      owns_any |= consumer.positions.get(partition).owned;
    }
    if (!owns_any) trial.book.tally().add(Metric::idle_instances, {.client = consumer.client});
  }
}

}  // namespace

void take_measures(const Trial& trial) {
  for (const auto& [name, topic] : trial.facts.topics) {
    if (trial.facts.is_internal(name)) continue;
    for (const PartitionId id : topic.partitions) measure_partition(trial, id);
    measure_skew(trial, name, topic);
  }
  measure_brokers(trial);
  for (const GroupFacts& group : trial.facts.groups) measure_idle_instances(trial, group);
}

}  // namespace klamm::check
