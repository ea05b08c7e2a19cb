// A partition's stored segments, in the order of their ids. There may be very many, and they may overlap.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "broker/remote/store_messages.h"

namespace klamm::broker {

class SegmentCatalog {
 public:
  using Iterator = std::map<SegmentId, StoredSegment>::const_iterator;

  struct Range {
    Iterator first;
    Iterator last;

    Iterator begin() const { return first; }
    Iterator end() const { return last; }
  };

  Iterator begin() const { return segments_.begin(); }
  Iterator end() const { return segments_.end(); }
  bool empty() const { return segments_.empty(); }
  bool contains(const SegmentId& id) const { return segments_.contains(id); }
  // All that end above the offset, among a few that do not.
  Range from(Offset offset) const { return {segments_.lower_bound({.base_offset = offset - longest_}), end()}; }

  // Keeps the one that it has, if it has one of that id.
  const StoredSegment& add(StoredSegment segment) {
    const SegmentId id = segment.id;
    longest_ = std::max<int64_t>(longest_, id.end_offset - id.base_offset);
    return segments_.emplace(id, std::move(segment)).first->second;
  }
  // Returns whether it had it.
  bool erase(const SegmentId& id) { return segments_.erase(id) > 0; }
  // The first ones, as far as they lie wholly below the offset.
  void erase_below(Offset offset) {
    while (!empty() && begin()->first.end_offset <= offset) segments_.erase(begin());
  }
  void clear() { segments_.clear(); }

 private:
  std::map<SegmentId, StoredSegment> segments_;
  int64_t longest_ = 0;  // none spans more offsets
};

}  // namespace klamm::broker
