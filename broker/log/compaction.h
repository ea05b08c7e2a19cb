// One pass of the cleaner over a log: which records stay.
#pragma once

#include <optional>
#include <vector>

#include "broker/log/log.h"
#include "protocol/settings/rules.h"

namespace klamm::broker {

struct Compaction {
  std::vector<CleanedSegment> segments;
  int64_t removed_records = 0;
};

// Rewrites the first `segment_count` segments, in memory, without the records that a later one of the dirty part
// replaces, those of aborted transactions, and tombstones and markers that have had their time.
// Nothing if a batch is damaged.
std::optional<Compaction> compact(const Log& log, size_t segment_count, Timestamp now, const protocol::Rules& rules);

}  // namespace klamm::broker
