// What a run of many seeds found. Shards' summaries add up to the summary of the whole.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "search/campaign.h"
#include "search/failure.h"
#include "search/tally.h"

namespace klamm::search {

// All the seeds that failed in one way, shown by the lowest of them.
struct Failure {
  uint64_t seed = 0;
  uint64_t seeds = 1;
  Diagnosis diagnosis;
  std::map<std::string, int64_t> counts{};  // of `plan`
  std::string plan{};                       // a plain scenario file
  int64_t steps = 0;                        // in it
  bool shrunk = false;
  // The command line fills in these.
  std::string file{};
  std::string replay{};       // runs that file
  std::string replay_seed{};  // runs the seed, unshrunk
  std::string trace_hash{};   // of `plan`; empty if its run gave none
};

// Of one seed. The plan has that seed, and `result` is null if it gave none.
[[nodiscard]] Failure failure_of(scenarios::Scenario plan, Diagnosis diagnosis, const scenarios::RunResult* result);
[[nodiscard]] std::string trace_hash_of(const scenarios::RunResult& result);

struct Summary {
  std::string version{};  // of the Klamm that ran the seeds
  std::string scenario{};
  std::string real_kafka{};         // the version of the jars that ran as its brokers; empty for the model
  std::string real_kafka_folder{};  // as it was typed; the command line fills it in
  // Covers the scenario with its overrides, and the range of seeds: shards of one run agree on it.
  std::string fingerprint{};
  std::vector<Shard> shards{Shard{}};
  bool is_share = false;  // not meant to be the whole, so shards may be missing
  uint64_t seeds_run = 0;
  uint64_t seeds_failed = 0;
  bool interrupted = false;
  sim::Duration simulated{};
  double wall_seconds = 0;
  uint64_t messages = 0;
  std::vector<Failure> failures{};                       // in the order of their seeds
  std::map<std::string, uint64_t> probes{};              // how many seeds reached each
  std::optional<CampaignTally> tally = CampaignTally{};  // none from a Klamm that kept none

  [[nodiscard]] uint64_t shards_missing() const { return shards.front().of - shards.size(); }
  // Whether the scenario has `faults:`, and no seed played any of them.
  [[nodiscard]] bool faults_never_fired() const { return tally && tally->drawn_faults_played == 0; }
  // No seed failed, and the search was really made.
  [[nodiscard]] bool passed() const;
  [[nodiscard]] bool found_defect() const;
  // Adds the counts, probes and failures of other seeds. The order of adding makes no difference.
  void add(const Summary& other);
};

[[nodiscard]] std::string to_json(const Summary& summary);
// Throws std::runtime_error if the text is not such a summary.
[[nodiscard]] Summary summary_from_json(std::string_view text);

}  // namespace klamm::search
