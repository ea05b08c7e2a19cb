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

Excuse late_state_write(const HarmContext& context) {
  const auto takes_it_back = [&](const std::pair<sim::Instant, Offset>& write) {
    return write.first >= written_from(context) && write.first <= context.location.at &&
           write.second <= context.location.offset;
  };
  const QueuePartition& partition = context.facts.queue_of(context.group()).partitions.get(context.location.partition);
  return {std::ranges::any_of(partition.late_writes, takes_it_back) ? Waiver::late_state_write : Waiver::none};
}

Excuse share_offsets_moved(const HarmContext& context) {
  const QueueFacts& queue = context.facts.queue_of(context.group());
  const bool has_moved = queue.reset_at <= context.location.at && queue.last_reset_at >= written_from(context);
  return {has_moved ? Waiver::offsets_moved : Waiver::none};
}

}  // namespace klamm::check::waivers
