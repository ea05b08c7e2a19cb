#include "check/history/queues.h"
#include "check/promises/waivers.h"

namespace klamm::check::waivers {
namespace {

// When the state that the harm contradicts was written, at the earliest.
sim::Instant written_from(const HarmContext& context) {
  const Breach* breach = context.harm.evidence.breach;
  return breach != nullptr ? context.facts.queue_of(context.group()).handouts[breach->handout].asked_at
                           : sim::Instant::min();
}

}  // namespace

Excuse share_state_cut(const HarmContext& context) {
  const QueuePartition& partition = context.facts.queue_of(context.group()).partitions.get(context.location.partition);
  return loss_between(context, state_partition_of(context.facts, partition), written_from(context),
                      context.location.at);
}

Excuse queue_cut(const HarmContext& context) {
  return loss_between(context, context.location.partition, sim::Instant::min(), context.location.at,
                      context.location.offset);
}

Excuse share_offsets_moved(const HarmContext& context) {
  const QueueFacts& queue = context.facts.queue_of(context.group());
  const bool has_moved = queue.reset_at <= context.location.at && queue.last_reset_at >= written_from(context);
  return {has_moved ? Waiver::offsets_moved : Waiver::none};
}

}  // namespace klamm::check::waivers
