// What lets a group finish a record twice at one offset.
#pragma once

#include "check/history/facts.h"

namespace klamm::check {

struct MemberDisruption {
  DisruptionKind kind{};
  const Disruption* event = nullptr;
};

// The likeliest root cause, up to `last_kind`: a disruption of one of the two members that finished it, from when it
// was first read; an eviction since either was given the partition; or that partition's offset going back below it.
MemberDisruption find_disruption(const Facts& facts, const GroupFacts& group, const Repeat& repeat,
                                 DisruptionKind last_kind);

// The Java consumer commits only positions that it has checked with the current leader (SubscriptionState.allConsumed).
// Whether the first reader's may have awaited that: it sought past the record and read no further, or the partition's
// leader epoch changed before the repeat, and at most metadata.max.age.ms before the first read.
bool may_have_awaited_check(const Facts& facts, const GroupFacts& group, const Repeat& repeat);

}  // namespace klamm::check
