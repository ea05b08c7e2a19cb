// One question about a measure, and those who can answer it.
#pragma once

#include <optional>

#include "check/explain/measures.h"
#include "check/explain/narrator.h"

namespace klamm::check {

struct MeasureQuery {
  const Facts& facts;
  const Verdict& verdict;
  Narrator say;
  sim::Name scope;

  bool covers(std::initializer_list<sim::Name> names) const {
    return scope == sim::Name::none || std::find(names.begin(), names.end(), scope) != names.end();
  }
  bool covers(const PartitionFacts& partition) const {
    return !partition.internal && partition.exists() && covers({partition.topic, partition.name});
  }
  bool covers(const GroupFacts& group) const {
    return std::ranges::any_of(group.clients, [this](sim::Name client) { return covers({client}); });
  }
  int64_t figure(Metric metric, sim::Name of) const { return verdict.value(info_of(metric).name, say.name(of)); }
};

// The key of most of the partition's records, if one has so many.
struct HotKey {
  std::string key;
  int64_t records;
  int64_t of;
};
std::optional<HotKey> find_hot_key(const Facts& facts, const PartitionFacts& partition);

std::optional<Explanation> explain_exit(const MeasureQuery& query);
std::optional<Explanation> explain_delay(const MeasureQuery& query);
std::optional<Explanation> explain_rebalances(const MeasureQuery& query);
std::optional<Explanation> explain_rate(const MeasureQuery& query);
std::optional<Explanation> explain_idle_instances(const MeasureQuery& query);
std::optional<Explanation> explain_sharing(const MeasureQuery& query);

// For a leader that was down for long and never replaced. It is to follow a clause, and starts with "; ".
std::optional<std::string> explain_missing_election(const Facts& facts, const PartitionFacts& partition,
                                                    sim::Instant from, sim::Instant to);

}  // namespace klamm::check
