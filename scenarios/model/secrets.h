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
  // Learns the values that the scenario itself holds, in `users`, `env`, `run`, callers and databases' `config`.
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

// Those of the clusters' users that could be nothing else, wherever they occur.
[[nodiscard]] std::vector<std::string> unmistakable_passwords(const Scenario& scenario);
// Where a program's `run` or `env` has a user's password, puts a stand-in that the cluster takes too. The scenario can
// then be written without the password, and still runs as it did.
void replace_passwords(Scenario& scenario);

// To be shown, as it may no longer run.
[[nodiscard]] Scenario without_secrets(Scenario scenario);

}  // namespace klamm::scenarios
