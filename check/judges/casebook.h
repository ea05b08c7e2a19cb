// Collects harm one record at a time, and makes a finding of all that share a kind, a client and a mechanism.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "check/history/facts.h"
#include "check/verdict.h"

namespace klamm::check {

// How one harm came about. Naming it is cheap; the words are made only for the first harm of a finding.
struct Mechanism {
  std::string_view name;
  bool violation = false;
};

struct Explanation {
  std::string cause;
  std::string advice;
};

inline constexpr std::string_view metadata_advice =
    "Kafka promises nothing once a majority of the controllers have lost their metadata. Run three, on disks that fail "
    "apart.";

inline constexpr std::string_view corruption_advice =
    "Kafka does not scrub its files. Move leadership off a broker with a damaged log, and wipe it so that it copies "
    "the log again.";

// What was harmed: a record, or anything else by its name.
struct Victim {
  RecordId record = none;
  std::string name{};
  int64_t count = 1;
};

class Casebook {
 public:
  explicit Casebook(const Facts& facts);

  template <class Explain>
  void file(Metric kind, Mechanism mechanism, const Scopes& scopes, Victim victim, Explain explain) {
    Case& found = add(kind, mechanism, scopes, std::move(victim));
    if (!found.explanation.cause.empty()) return;
    found.explanation = explain();
    if (mechanism.violation && !instead_of_promises_.empty()) found.explanation.advice = instead_of_promises_;
  }

  // The history's live figures, and all that was filed.
  Tally& tally() { return tally_; }
  Verdict close();

 private:
  struct Case {
    Scopes scopes;  // of the first victim
    int64_t count = 0;
    std::vector<RecordId> records;
    std::vector<std::string> names;
    Explanation explanation;
  };
  using CaseKey = std::tuple<Metric, std::string_view, bool, sim::Name>;
  using ShareKey = std::tuple<Metric, sim::Name, sim::Name, sim::Name, sim::Name>;

  Case& add(Metric kind, Mechanism mechanism, const Scopes& scopes, Victim victim);
  Finding finding_of(const CaseKey& key, Case& found) const;
  std::vector<std::string> names_of(std::initializer_list<sim::Name> scopes) const;

  const Facts& facts_;
  Tally tally_;
  std::string_view instead_of_promises_;  // the advice where a fault has voided them all
  std::map<CaseKey, Case> cases_;
  std::map<ShareKey, int64_t> shares_;
};

}  // namespace klamm::check
