// Counts and measures by scope.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "check/counts.h"
#include "sim/event.h"

namespace klamm::check {

// What a figure counts under, besides the whole run. Any may be empty.
struct Scopes {
  sim::Name client{};
  sim::Name host{};
  sim::Name topic{};
  sim::Name partition{};
  bool in_total = true;
};

class Tally {
 public:
  using Row = std::array<int64_t, metric_count>;

  void add(Metric metric, const Scopes& scopes, int64_t amount = 1) {
    for_each(metric, scopes, [amount](int64_t& figure) { figure += amount; });
  }
  // For measures that keep their greatest value.
  void raise(Metric metric, const Scopes& scopes, int64_t value) {
    for_each(metric, scopes, [value](int64_t& figure) { figure = figure < value ? value : figure; });
  }
  // Takes out what was counted both here and there.
  void subtract(const Tally& part) {
    for (size_t name = 0; name < part.row_of_.size(); ++name) {
      for (size_t column = 0; column < metric_count && part.row_of_[name] >= 0; ++column)
        row(name)[column] -= part.rows_[part.row_of_[name]][column];
    }
  }

  int64_t get(Metric metric, sim::Name scope = sim::Name::none) const {
    const Row* figures = find(scope);
    return figures == nullptr ? 0 : (*figures)[static_cast<size_t>(metric)];
  }
  // The empty name is the whole run. Null if nothing was counted under it.
  const Row* find(sim::Name scope) const {
    const auto index = static_cast<size_t>(scope);
    return index < row_of_.size() && row_of_[index] >= 0 ? &rows_[row_of_[index]] : nullptr;
  }

 private:
  template <class Change>
  void for_each(Metric metric, const Scopes& scopes, Change change) {
    const auto column = static_cast<size_t>(metric);
    if (scopes.in_total) change(rows_[0][column]);
    const sim::Name host = scopes.host == scopes.client ? sim::Name::none : scopes.host;
    for (const sim::Name scope : {scopes.client, host, scopes.topic, scopes.partition}) {
      if (scope != sim::Name::none) change(row(static_cast<size_t>(scope))[column]);
    }
  }

  Row& row(size_t name) {
    if (name >= row_of_.size()) row_of_.resize(name + 1, -1);
    if (row_of_[name] < 0) {
      row_of_[name] = static_cast<int32_t>(rows_.size());
      rows_.emplace_back();
    }
    return rows_[row_of_[name]];
  }

  std::vector<Row> rows_{Row{}};
  std::vector<int32_t> row_of_{0};
};

}  // namespace klamm::check
