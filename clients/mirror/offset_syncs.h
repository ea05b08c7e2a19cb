// What MirrorMaker 2 knows of how a partition's offsets in the source relate to those in the target.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "protocol/types.h"

namespace klamm::clients {

// One record's offset on each side.
struct OffsetSync {
  protocol::Offset upstream;
  protocol::Offset downstream;

  bool operator==(const OffsetSync&) const = default;
};

// Picks the copies that become syncs. It starts afresh with each process.
class SyncPicker {
 public:
  // Whether this copy is a sync at once. If not, it is held back until `take_held` or the next copy.
  bool is_due(OffsetSync copy, int64_t max_lag);
  std::optional<OffsetSync> take_held();

 private:
  std::optional<OffsetSync> previous_;
  protocol::Offset last_synced_ = protocol::no_offset;  // downstream
  bool is_held_ = false;
};

// Up to 64 syncs, ever further apart the older they are. So the further a group is behind the mirror, the further back
// its offset is translated to.
class SyncHistory {
 public:
  explicit SyncHistory(OffsetSync first) { syncs_.fill(first); }

  void add(OffsetSync newest);
  // Never past a record that the group has yet to read. None if the offset is older than every sync.
  std::optional<protocol::Offset> translate(protocol::Offset upstream) const;

 private:
  std::array<OffsetSync, 64> syncs_;  // the newest first
};

}  // namespace klamm::clients
