#include "check/promises/handover.h"

#include "check/history/rules_in_force.h"

namespace klamm::check {
namespace {

// A commit that the member did not wait for fails within this: twice the default of request.timeout.ms.
constexpr sim::Duration commit_patience = 1min;
// The default of max.poll.interval.ms: a member gives up its partitions only in a poll.
constexpr sim::Duration poll_patience = 5min;

// A downgrade takes each member to hold its target (ClassicGroup.fromConsumerGroup), so an upgrade right after it can
// hand out what a member of an older epoch still holds.
bool follows_downgrade(const GroupFacts& group, const Repeat& repeat) {
  return std::ranges::any_of(group.conversions, [&](const auto& conversion) {
    return conversion.second == events::ConvertedTo::classic && conversion.first <= repeat.at &&
           conversion.first >= std::max(repeat.owned_since, repeat.at - poll_patience);
  });
}

bool is_eviction(DisruptionKind kind) {
  return kind == DisruptionKind::session_timeout || kind == DisruptionKind::rebalance_timeout ||
         kind == DisruptionKind::replaced;
}

}  // namespace

MemberDisruption find_disruption(const Facts& facts, const GroupFacts& group, const Repeat& repeat,
                                 DisruptionKind last_kind) {
  const Copy& copy = facts.copies[repeat.copy];
  const sim::Instant first_read = facts.reading_of(group, copy.record).first_handed_at;
  const auto bears_on_it = [&](DisruptionKind kind, const Disruption& event) {
    if (kind == DisruptionKind::offset_lowered)
      return event.detail == facts.partitions[copy.partition].name && event.amount <= copy.offset;
    return is_eviction(kind) || event.host == facts.consumers[repeat.earlier_by].host ||
           event.host == facts.consumers[repeat.consumer].host;
  };
  const auto search = [&](auto from, auto to) -> MemberDisruption {
    for (size_t index = 0; index <= static_cast<size_t>(last_kind); ++index) {
      const auto kind = static_cast<DisruptionKind>(index);
      const std::vector<Disruption>& disruptions = group.disruptions[index];
      for (auto event = std::ranges::lower_bound(disruptions, from(kind), {}, &Disruption::at);
           event != disruptions.end() && event->at <= to(kind); ++event) {
        if (bears_on_it(kind, *event)) return {kind, &*event};
      }
    }
    return {};
  };
  const MemberDisruption between =
      search([&](DisruptionKind) { return first_read; }, [&](DisruptionKind) { return repeat.at; });
  if (between.event != nullptr) return between;
  // A member that has lost its place works on until it learns so.
  return search(
      [&](DisruptionKind kind) {
        return is_eviction(kind) || kind == DisruptionKind::slow_poll ? repeat.owned_since : first_read;
      },
      [&](DisruptionKind kind) -> sim::Instant {
        if (repeat.both_own && kind != DisruptionKind::offset_lowered) return never;
        if (kind == DisruptionKind::partitions_lost && follows_downgrade(group, repeat))
          return repeat.at + poll_patience;
        return repeat.at + (kind == DisruptionKind::commit_failed ? commit_patience : 0s);
      });
}

bool may_have_awaited_check(const Facts& facts, const GroupFacts& group, const Repeat& repeat) {
  const Copy& copy = facts.copies[repeat.copy];
  const PartitionFacts& partition = facts.partitions[copy.partition];
  const sim::Instant first_read = facts.reading_of(group, copy.record).first_handed_at;
  const sim::Instant since = first_read - default_metadata_age;
  if (!facts.has_had_rule(protocol::Rule::consumer_detects_truncation, partition.cluster,
                          facts.consumers[repeat.earlier_by].host, {.since = since, .until = repeat.at}))
    return false;
  const auto is_recent = [&](sim::Instant at) { return at >= since && at <= repeat.at; };
  const auto passes_it = [&](const LastSeek& seek) {
    return seek.consumer == repeat.earlier_by && seek.to > copy.offset && seek.at >= first_read && seek.at <= repeat.at;
  };
  return std::ranges::any_of(partition.epoch_changes, is_recent) ||
         std::ranges::any_of(group.progress.get(copy.partition).last_seeks, passes_it);
}

}  // namespace klamm::check
