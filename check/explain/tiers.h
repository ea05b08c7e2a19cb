// Words for what the object store had to do with a harm.
#pragma once

#include <optional>
#include <string>

#include "check/explain/narrator.h"

namespace klamm::check {

// "object-store" or "a/object-store"
const std::string& name_of_store(const Facts& facts, const PartitionFacts& partition);

// The fault of the store's during which a tiered log in that directory last failed to shrink. None if there was none.
FaultId store_fault_behind(const Facts& facts, const RoleChange& full_disk);

struct StoreDelay {
  bool starves;  // most of the reads came too late or failed; else they were only slow
  std::string why;
};

// If the fetches of the group at that partition's leader spent most of that time on the store.
std::optional<StoreDelay> explain_store_delay(const Facts& facts, const GroupFacts& group, PartitionId id,
                                              sim::Instant from, sim::Instant to);

}  // namespace klamm::check
