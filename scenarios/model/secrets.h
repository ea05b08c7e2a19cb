// Keeps credentials out of reports, which are often shared. All that a program says goes through here on its way to
// one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/model/record_ids.h"

namespace klamm::scenarios {

class Secrets {
 public:
  // Learns the values that the scenario itself holds, in `env`, `run`, callers and databases' `config`.
  explicit Secrets(const Scenario& scenario);

  // With *** for those values, for URLs' credentials and queries, and for what follows a name such as password=.
  [[nodiscard]] std::string masked(std::string_view line) const;

 private:
  void learn_pairs(const std::vector<std::pair<std::string, std::string>>& pairs);
  void learn_words(std::string_view text);
  void learn_url(std::string_view word);

  RecordIds ids_;
  std::vector<std::string> values_;  // the longest first, since one may hold another
};

// To be shown, as it may no longer run.
[[nodiscard]] Scenario without_secrets(Scenario scenario);

}  // namespace klamm::scenarios
