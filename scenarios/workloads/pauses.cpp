#include "scenarios/workloads/pauses.h"

#include <algorithm>

namespace klamm::scenarios {

Pauses::Pauses(sim::Host& host, clients::Consumer& consumer)
    : host_(host), consumer_(consumer), next_release_(host, sim::TimerKind::deadline, [this] { consumer_.wakeup(); }) {}

void Pauses::apply() {
  const sim::Instant now = host_.now();
  std::erase_if(held_, [&](const auto& hold) { return hold.second <= now; });
  const bool all = full_ || now < all_held_until_;
  if (!std::exchange(any_paused_, all || !held_.empty()) && !any_paused_) return;
  for (const protocol::TopicPartition& partition : consumer_.assignment()) {
    if (all || held_.contains(partition)) {
      consumer_.pause(partition);
    } else {
      consumer_.resume(partition);
    }
  }
  sim::Duration next = now < all_held_until_ ? all_held_until_ - now : sim::forever;
  for (const auto& [partition, until] : held_) next = std::min(next, until - now);
  next_release_.arm(next);
}

}  // namespace klamm::scenarios
