#include "clients/mirror/offset_syncs.h"

#include <algorithm>
#include <utility>

namespace klamm::clients {
namespace {

uint64_t distance_between(const OffsetSync& newer, const OffsetSync& older) {
  return static_cast<uint64_t>(std::max<int64_t>(newer.upstream - older.upstream, 0));
}

// Neighbours at `slot` and the one after are at most 2^slot apart, and unless they are the same, a quarter of that.
bool is_near_enough(const OffsetSync& newer, const OffsetSync& older, size_t slot) {
  return distance_between(newer, older) <= uint64_t{1} << slot;
}

bool is_far_enough(const OffsetSync& newer, const OffsetSync& older, size_t slot) {
  return newer == older || distance_between(newer, older) >= uint64_t{1} << (std::max<size_t>(slot, 2) - 2);
}

}  // namespace

bool SyncPicker::is_due(OffsetSync copy, int64_t max_lag) {
  const bool follows_on =
      previous_ && copy.upstream == previous_->upstream + 1 && copy.downstream >= previous_->downstream;
  is_held_ = follows_on && copy.downstream - last_synced_ <= max_lag;
  previous_ = copy;
  if (!is_held_) last_synced_ = copy.downstream;
  return !is_held_;
}

std::optional<OffsetSync> SyncPicker::take_held() { return std::exchange(is_held_, false) ? previous_ : std::nullopt; }

void SyncHistory::add(OffsetSync newest) {
  // The mirror has gone back, and what it copied from there on is now in the target twice.
  if (newest.upstream < syncs_.front().upstream) return syncs_.fill(newest);
  const auto before = syncs_;
  const auto has_next = [&](size_t slot) { return slot + 1 < syncs_.size(); };
  OffsetSync spare = syncs_.front() = newest;
  // Each slot that has grown too old takes a sync that an earlier slot gave up, or else repeats its neighbour's.
  for (size_t slot = 1, candidate = 0; slot < syncs_.size(); ++slot) {
    const OffsetSync& newer = syncs_[slot - 1];
    for (bool is_spent = true; is_spent;) {
      const OffsetSync& old = before[candidate];
      const bool stands_apart = is_far_enough(newer, old, slot - 1);
      const bool fits = stands_apart && is_near_enough(newer, old, slot - 1) &&
                        (!has_next(slot) || is_far_enough(old, syncs_[slot + 1], slot));
      is_spent = !stands_apart || (has_next(candidate) && old == before[candidate + 1]);
      if (fits) spare = old;
      if (fits || is_spent) ++candidate;
      if (candidate >= slot) break;
    }
    if (is_near_enough(newer, syncs_[slot], slot - 1)) return;
    syncs_[slot] = spare;
  }
}

std::optional<protocol::Offset> SyncHistory::translate(protocol::Offset upstream) const {
  const auto sync = std::ranges::find_if(syncs_, [&](const OffsetSync& each) { return each.upstream <= upstream; });
  if (sync == syncs_.end()) return std::nullopt;
  // Nothing says how many of the records in between were copied.
  return sync->downstream + (sync->upstream == upstream ? 0 : 1);
}

}  // namespace klamm::clients
