#include "broker/replication/truncation.h"

#include <algorithm>

namespace klamm::broker {

Truncation find_truncation(const Log& log, EpochEnd leader) {
  if (leader.end_offset == protocol::no_offset) return {log.high_watermark(), true, true};
  // Before KIP-279 the answer named no epoch, and the follower had to trust that it was about its own.
  const EpochEnd own = leader.epoch == protocol::no_leader_epoch ? EpochEnd{} : log.end_offset_for_epoch(leader.epoch);
  if (own.end_offset == protocol::no_offset) return {std::min(leader.end_offset, log.log_end_offset()), true};
  if (own.epoch != leader.epoch) return {own.end_offset, false};
  return {std::min(own.end_offset, leader.end_offset), true};
}

}  // namespace klamm::broker
