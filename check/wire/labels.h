// The records that have an id from their application. One id may stand for a record in each of several topics.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "check/history/ids.h"

namespace klamm::wire {

struct Labelled {
  sim::Name topic;  // none while it is only reported
  check::RecordId record;
  int32_t last_send;  // among the tap's; none if the record did not come through it
};

class Labels {
 public:
  // The references last until the next record is added under that id.
  std::vector<Labelled>& operator[](std::string_view id) { return by_hash_[protocol::events::content_hash(id)]; }
  std::span<const Labelled> find(std::string_view id) const {
    const auto found = by_hash_.find(protocol::events::content_hash(id));
    if (found == by_hash_.end()) return {};
    return found->second;
  }

 private:
  std::unordered_map<int64_t, std::vector<Labelled>> by_hash_;
};

}  // namespace klamm::wire
