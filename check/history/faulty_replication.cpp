#include "check/history/faulty_replication.h"

namespace klamm::check {
namespace {

// Whatever either log has from that offset on was written after the last record that they share.
sim::Instant last_shared_write(const Facts& facts, const PartitionFacts& partition, const ReplicaFacts& replica,
                               Offset offset) {
  while (offset > 0) {
    offset = offset - 1;
    const Epoch epoch = replica.log.epoch_at(offset);
    if (epoch == LogEpochs::unknown || partition.internal) break;
    if (const CopyId id = facts.find_copy(partition, offset, epoch); id != none) return facts.copies[id].at;
  }
  return sim::Instant::min();
}

}  // namespace

std::optional<protocol::Rule> faulty_rule(const Facts& facts, const PartitionFacts& partition,
                                          const ReplicaFacts& replica, Offset offset) {
  using protocol::Rule;
  const bool diverges = offset < replica.log.end();
  const auto was_never_shared = [&](const LogEpochs::Run& run) {
    return run.start >= offset &&
           std::ranges::count(partition.committed.runs(), run.epoch, &LogEpochs::Run::epoch) == 0;
  };
  const auto was_cut = [&](events::TruncationReason reason) {
    return !diverges && std::ranges::any_of(partition.truncations, [&](const Truncation& cut) {
      return cut.host == replica.host && cut.reason == reason && cut.from <= offset && offset < cut.to;
    });
  };
  const bool cut_blindly = was_cut(events::TruncationReason::own_high_watermark);
  const ReplicaFacts* leader = partition.replica_on(partition.begun_by);
  const bool leader_trails = leader != nullptr && leader->high_watermark <= offset;

  const std::pair<Rule, bool> marks[] = {
      {Rule::truncate_by_leader_epoch, diverges || cut_blindly},
      {Rule::epoch_answer_below_first_epoch, cut_blindly},
      {Rule::epoch_answer_names_epoch, diverges && std::ranges::any_of(replica.log.runs(), was_never_shared)},
      {Rule::isr_join_needs_epoch_start, !diverges && leader_trails},
      {Rule::diverging_fetch_is_no_progress, diverges || was_cut(events::TruncationReason::diverging_epoch)},
      {Rule::fetch_fenced_by_leader_epoch, diverges},
  };
  const Reach reach{.since = last_shared_write(facts, partition, replica, offset), .replicas_of = &partition};
  for (const auto& [rule, shows] : marks) {
    if (shows && !facts.has_rule(rule, partition.cluster, sim::no_host, reach)) return rule;
  }
  return std::nullopt;
}

}  // namespace klamm::check
