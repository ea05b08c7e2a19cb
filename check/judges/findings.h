// Collects harm one record at a time, has each ruled on, and makes a finding of all that share a kind, a client and a
// mechanism. Words are made only for the first harm of a finding.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "check/harm.h"
#include "check/history/facts.h"
#include "check/promises/promises.h"
#include "check/verdict.h"

namespace klamm::check {

// What was harmed, if not the evidence's record.
struct Harmed {
  std::string name{};
  int64_t count = 1;
};

class Findings {
 public:
  explicit Findings(const Facts& facts) : facts_(facts), tally_(facts.tally) {}

  void add(const Harm& harm, const Scopes& scopes, Harmed victim = {});

  // The history's live figures, and all that was added.
  Tally& tally() { return tally_; }
  Verdict close();

 private:
  struct SimilarHarms {
    Harm first;
    Ruling ruling;
    Scopes scopes;
    int64_t count = 0;
    std::vector<RecordId> records{};
    std::vector<RecordName> calls{};
    std::vector<std::string> names{};
    std::set<std::array<sim::Name, 3>> all_scopes{};
    std::set<std::string> broken_in{};  // an invariant counts each partition once
  };
  struct Excused {
    std::vector<RecordId> records;
    int64_t others = 0;
  };
  using Key = std::tuple<Metric, std::string_view, bool, sim::Name, sim::Name>;  // a violation is also of one topic
  using ShareKey = std::tuple<Metric, sim::Name, sim::Name, sim::Name, sim::Name>;

  Finding finding_of(const Key& key, SimilarHarms& alike) const;
  std::vector<std::string> names_of(std::initializer_list<sim::Name> scopes) const;

  const Facts& facts_;
  Tally tally_;
  std::map<Key, SimilarHarms> alike_;
  std::map<ShareKey, int64_t> shares_;
  std::map<Waiver, Excused> excused_;
};

}  // namespace klamm::check
