// What a record is called. The usual shapes of an application's ids are held as numbers, which take little room and let
// a finding tell runs of them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "sim/names.h"

namespace klamm::check {

// shop-23 is {"shop", 23}, and order007 is {"order00{}", 7}. Any other id is whole in `producer`, or in `uuid`, with
// the number -1. A pipeline's output and a dead letter have the name of their input.
struct RecordName {
  sim::Name producer;
  int64_t number;
  std::array<uint64_t, 2> uuid{};

  bool operator==(const RecordName&) const = default;
  std::string text(const sim::Names& names) const;
};

// The text that is to be interned as `producer`, and the rest of the name. No two ids give the same.
std::pair<std::string, RecordName> split_record_id(std::string_view id);

}  // namespace klamm::check
