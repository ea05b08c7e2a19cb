// Finds ids such as shop-23 in a record's value or a printed line.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

class RecordIds {
 public:
  // An id is the name of one of the scenario's producers or programs, a dash and a number.
  explicit RecordIds(const Scenario& scenario);

  // As a view into the text. No letter or digit may come just before it.
  [[nodiscard]] std::optional<std::string_view> first_in(std::string_view text) const;

 private:
  std::vector<std::string> prefixes_;
};

}  // namespace klamm::scenarios
