// How the checker's facts refer to one another: by index, with -1 for none.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "check/history/packed_list.h"
#include "protocol/events/common.h"

namespace klamm::check {

namespace events = protocol::events;
using protocol::Offset;
using Epoch = events::WideEpoch;

using FaultId = int32_t;
using PartitionId = int32_t;
using ProducerId = int32_t;
using RecordId = int32_t;
using SendId = int32_t;
using CopyId = int32_t;
using GroupId = int32_t;
using ConsumerId = int32_t;
using CallId = int32_t;
using HandoutId = int32_t;

inline constexpr int32_t none = -1;
inline constexpr sim::Instant never = sim::Instant::max();

// A table by name or by a small number that grows as it is written to.
template <class Value>
class Table {
 public:
  explicit Table(Value absent = {}) : absent_(std::move(absent)) {}

  template <class Key>
  const Value& get(Key key) const {
    const auto index = static_cast<size_t>(key);
    return index < values_.size() ? values_[index] : absent_;
  }
  template <class Key>
  Value& operator[](Key key) {
    const auto index = static_cast<size_t>(key);
    while (index >= values_.size()) values_.push_back(absent_);
    return values_[index];
  }

 private:
  std::vector<Value> values_;
  Value absent_;
};

// "orders" of "a/orders".
inline std::string_view without_cluster(std::string_view name) { return name.substr(name.find('/') + 1); }

// Broker ids. They point into Facts, which keeps each list that it has seen.
using Brokers = std::span<const int32_t>;

inline bool contains(Brokers brokers, int64_t id) {
  return std::find(brokers.begin(), brokers.end(), id) != brokers.end();
}

}  // namespace klamm::check
