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
  // An id is the name of one of the scenario's producers, callers or programs, a dash and a number. A program with
  // `instances` has none, as those would be its hosts' names.
  explicit RecordIds(const Scenario& scenario);

  // As views into the text. No letter or digit may come just before one.
  [[nodiscard]] std::optional<std::string_view> first_in(std::string_view text) const { return find(text, 0); }
  [[nodiscard]] std::vector<std::string_view> all_in(std::string_view text) const;
  [[nodiscard]] std::vector<std::string_view> calls_in(std::string_view text) const;

 private:
  std::optional<std::string_view> find(std::string_view text, size_t from) const;

  std::vector<std::string> prefixes_;
  std::vector<std::string> callers_;
};

}  // namespace klamm::scenarios
