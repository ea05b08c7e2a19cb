#include "broker/share/coordinator/share_records.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "protocol/codec_impl.h"

KLAMM_INSTANTIATE_CODEC(klamm::broker::ShareSnapshotKey);
KLAMM_INSTANTIATE_CODEC(klamm::broker::ShareUpdateKey);
KLAMM_INSTANTIATE_CODEC(klamm::broker::ShareSnapshot);
KLAMM_INSTANTIATE_CODEC(klamm::broker::ShareUpdate);

namespace klamm::broker {

using namespace protocol;

std::vector<StateBatch> combine_state_batches(const std::vector<StateBatch>& batches, Offset start) {
  using Rank = std::pair<int16_t, DeliveryState>;
  std::vector<std::tuple<int64_t, bool, Rank>> edges;  // where, and whether a batch begins there
  for (const StateBatch& batch : batches) {
    const int64_t first = std::max(batch.first_offset, start);
    const int64_t last = std::min<int64_t>(batch.last_offset, INT64_MAX - 1);
    if (last < first) continue;
    edges.emplace_back(first, true, Rank{batch.delivery_count, batch.delivery_state});
    edges.emplace_back(last + 1, false, Rank{batch.delivery_count, batch.delivery_state});
  }
  std::ranges::sort(edges);

  std::vector<StateBatch> combined;
  std::multiset<Rank> open;
  int64_t from = 0;
  for (const auto& [at, begins, rank] : edges) {
    if (!open.empty() && from < at) {
      const auto [count, state] = *open.rbegin();
      StateBatch* last = combined.empty() ? nullptr : &combined.back();
      if (last && last->last_offset + 1 == from && last->delivery_count == count && last->delivery_state == state) {
        last->last_offset = Offset::of(at - 1);
      } else {
        combined.push_back({Offset::of(from), Offset::of(at - 1), state, count});
      }
    }
    from = at;
    if (begins) {
      open.insert(rank);
    } else {
      open.erase(open.find(rank));
    }
  }
  return combined;
}

void apply_update(const ShareUpdate& update, ShareSnapshot& state) {
  if (update.start_offset != no_offset) state.start_offset = update.start_offset;
  if (update.leader_epoch != no_leader_epoch) state.leader_epoch = update.leader_epoch;
  state.delivery_complete_count = update.delivery_complete_count;
  state.batches.insert(state.batches.end(), update.batches.begin(), update.batches.end());
  state.batches = combine_state_batches(state.batches, state.start_offset);
}

}  // namespace klamm::broker
