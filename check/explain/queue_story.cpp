#include "check/explain/queue_story.h"

#include <fmt/core.h>

#include "check/explain/narrator.h"
#include "check/history/queues.h"
#include "sim/text/figures.h"
#include "sim/world.h"

namespace klamm::check {

std::vector<QueueMoment> moments_of_queue(const Facts& facts, const GroupFacts& group) {
  // Each kind of line is told again only after this long without it.
  constexpr sim::Duration lull = 65s;
  constexpr size_t most_archived = 100;
  const QueueFacts& queue = facts.queue_of(group);
  const Narrator say{facts};
  std::vector<QueueMoment> moments;
  sim::Instant last_expiry = sim::Instant::min();
  size_t archived = 0;
  for (const Handout& handout : queue.handouts) {
    const bool is_last = handout.later == none && handout.count >= queue.limit &&
                         !(handout.was_finished_with() && handout.acknowledged_at < handout.unlocked_by);
    if (handout.later == none && !is_last) continue;
    const Mechanism why = why_returned(facts, queue, handout);
    const std::string record = say.record(facts.copies[handout.copy].record);
    if (why == Mechanism::lock_expired && std::exchange(last_expiry, handout.at) < handout.at - lull) {
      moments.push_back({handout.unlocked_by, false, say.host(handout.holder),
                         fmt::format("the locks of {{}} run out after {}, beginning with that on {}",
                                     span_text(handout.lock), record)});
    }
    const sim::Instant end = why == Mechanism::lock_expired ? handout.unlocked_by
                             : why == Mechanism::released   ? handout.confirmed_at
                             : why == Mechanism::crash      ? facts.time_of(end_of_holder(facts, queue, handout))
                                                            : never;
    if (is_last && end <= facts.world.now() && ++archived <= most_archived)
      moments.push_back({end, true, record, fmt::format("{{}} <is|are> archived after {} deliveries", handout.count)});
  }
  return moments;
}

}  // namespace klamm::check
