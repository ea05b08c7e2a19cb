// What a run did to its records: every count and measure, and for each harm its cause and its cure.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "check/counts.h"
#include "check/harm.h"
#include "check/history/sources.h"

namespace klamm::check {

class History;

// A change to a scenario, as its `fix` would state it.
struct Change {
  std::vector<std::string> path;  // {"producers", "shop", "config", "acks"}
  std::string value;              // in JSON, which is YAML too

  bool operator==(const Change&) const = default;
};

// Harm of one kind with one cause.
struct Finding {
  Metric kind = Metric::lost;  // a count or an invariant
  int64_t count = 0;
  bool violation = false;  // Kafka promises otherwise under these settings and faults
  // The first of the harmed: records, or else keys, offsets, partitions or clients.
  std::vector<std::string> records;
  std::string summary;    // all of them in brief: "shop-414 to shop-614"
  std::string mechanism;  // the cause as a fixed word, "unclean-election", to tell findings apart by
  std::string cause;
  std::string advice;
  std::vector<int32_t> record_ids{};  // of all the harmed records, in the history's facts
  std::string promise{};              // the one that it bears on, if any: see promises/
  std::string waiver{};               // what excuses it from that
  std::string bug{};                  // the historic bug whose rule acted: "KIP-101"
  std::vector<Change> changes{};      // the advice, as changes to the scenario; none if no cure is known
  // The first harm, from which scenarios/advice/ makes `advice` and `changes`. Its pointers hold until the world
  // runs again. None for a measure.
  std::optional<Harm> harm{};
  // Each set of client, topic and partition that some of it counts under. None for a measure.
  std::vector<std::vector<std::string>> scopes{};
};

struct PartitionSummary {
  std::string name;
  int64_t leader = -1;
  std::vector<int64_t> isr;
  int64_t start = 0;
  int64_t end = 0;
  int64_t high_watermark = 0;
};

struct Verdict {
  using Row = std::array<int64_t, metric_count>;

  // Some of a harm, with every scope that it counts under. A violation's scopes include its invariant's name.
  struct Share {
    Metric metric;
    std::vector<std::string> scopes;
    int64_t count;
  };

  int64_t operator[](Metric metric) const { return total[static_cast<size_t>(metric)]; }
  // value("lost"), value("skipped", "billing"), value("errors.NOT_ENOUGH_REPLICAS"). The name must be a metric's.
  int64_t value(std::string_view name, std::string_view scope = {}) const;
  // How much of a count that must be 0 by default lies in none of these scopes.
  int64_t value_outside(Metric metric, std::span<const std::string> scopes) const;
  // If not, its figures mean nothing, and its gap says why.
  bool knows(Metric metric) const;
  // Null if the sources of facts show all of it.
  const Gap* gap_in(Metric metric) const;

  Row total{};
  std::map<std::string, Row, std::less<>> scoped;
  std::map<std::pair<std::string, std::string>, int64_t> errors;  // by client, then error; the client "" is all of them
  std::vector<Share> shares;
  std::vector<Finding> findings;             // violations first, then the gravest kinds, then the largest
  std::vector<PartitionSummary> partitions;  // without Kafka's own topics
  std::map<std::string, int64_t> waivers;    // how much harm each one excused
  std::map<Metric, Gap> gaps;
  std::vector<std::string> caveats;  // what else could not be told
};

// Whether the world was healed and given its time to catch up. Only then is anything `stuck`.
enum class Settled : bool { no, yes };

// Reads the history and the brokers' disks, and changes neither; so it can be asked at any time.
Verdict judge(const History& history, Settled settled = Settled::yes);

}  // namespace klamm::check
