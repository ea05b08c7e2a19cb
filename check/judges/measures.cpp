// The measures that are taken from the final state.
#include "check/judges/judges.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

void measure_partition(const JudgeContext& judging, PartitionId id) {
  const PartitionFacts& partition = judging.facts.partitions[id];
  Tally& tally = judging.findings.tally();
  const Scopes scopes{.topic = partition.topic, .partition = partition.name};
  const sim::Instant now = judging.facts.world.now();
  const sim::Instant since = std::min(partition.leaderless_since, now);
  tally.raise(Metric::unavailable, scopes, std::max(partition.unavailable, now - since).count());
  if (const ReplicaFacts* leader = partition.replica_on(partition.begun_by)) {
    tally.add(Metric::start, scopes, leader->start);
    tally.add(Metric::local_start, scopes, std::max(leader->start, leader->local_start));
    tally.add(Metric::end, scopes, leader->log.end());
    tally.add(Metric::high_watermark, scopes, leader->high_watermark);
    tally.add(Metric::bytes, scopes, leader->size);
  }
  for (const StoredSegment& segment : partition.tier.segments) {
    if (segment.deleted_at == never) tally.add(Metric::remote_bytes, scopes, segment.size);
  }
  for (const CopyId copy : judging.logs.log_of(id)) {
    if (judging.logs.fate(copy) == Fate::stored)
      tally.add(Metric::stored, judging.scopes_of(judging.facts.copies[copy]));
  }
}

void measure_skew(const JudgeContext& judging, sim::Name name, const TopicFacts& topic) {
  int64_t all = 0;
  int64_t fullest = 0;
  for (const PartitionId id : topic.partitions) {
    all += std::ssize(judging.logs.log_of(id));
    fullest = std::max(fullest, std::ssize(judging.logs.log_of(id)));
  }
  if (all > 0) judging.findings.tally().raise(Metric::skew, {.topic = name}, fullest * 100 / all);
}

void measure_brokers(const JudgeContext& judging) {
  const Facts& facts = judging.facts;
  Tally& tally = judging.findings.tally();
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

void measure_idle_instances(const JudgeContext& judging, const GroupFacts& group) {
  for (const ConsumerId id : group.live_consumers) {
    const ConsumerFacts& consumer = judging.facts.consumers[id];
    bool owns_any = false;
    for (size_t partition = 0; partition < judging.facts.partitions.size(); ++partition) {
      owns_any |= consumer.positions.get(partition).owned;
    }
    if (!owns_any) judging.findings.tally().add(Metric::idle_instances, {.client = consumer.client});
  }
}

}  // namespace

void take_measures(const JudgeContext& judging) {
  for (const auto& [name, topic] : judging.facts.topics) {
    if (judging.facts.is_internal(name)) continue;
    for (const PartitionId id : topic.partitions) measure_partition(judging, id);
    measure_skew(judging, name, topic);
  }
  measure_brokers(judging);
  for (const GroupFacts& group : judging.facts.groups) measure_idle_instances(judging, group);
}

}  // namespace klamm::check
