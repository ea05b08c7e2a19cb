#include "reports/recording/activity.h"

#include "sim/events.h"
#include "sim/world.h"

namespace klamm::reports {
namespace {

void set_level(std::vector<Level>& levels, sim::Instant at, int64_t value) {
  if (!levels.empty() && levels.back().at == at) levels.pop_back();
  if (value != (levels.empty() ? 0 : levels.back().value)) levels.push_back({at, value});
}

}  // namespace

struct Activity::Handler {
  Activity& activity;
  const sim::Event& event;

  void on(const check::events::OwnershipChanged& change) const {
    Member& member = activity.members_[event.host];
    if (change.ownership == check::events::Ownership::assigned) {
      member.partitions.insert(change.partition);
    } else {
      member.partitions.erase(change.partition);
    }
    set_level(member.owned, event.at, std::ssize(member.partitions));
  }

  void on(const sim::ProcessEnded& /*ended*/) const {
    const auto found = activity.members_.find(event.host);
    if (found == activity.members_.end()) return;
    found->second.partitions.clear();
    set_level(found->second.owned, event.at, 0);
  }

  void on(const check::events::GroupStateChanged& change) const {
    using State = check::events::GroupState;
    const bool rebalancing = change.state == State::preparing_rebalance || change.state == State::completing_rebalance;
    set_level(activity.groups_[activity.facts_.group_ids.get(change.group)].rebalancing, event.at, rebalancing ? 1 : 0);
  }
};

void Activity::observe(const sim::Event& event) {
  check::dispatch<check::events::OwnershipChanged, sim::ProcessEnded, check::events::GroupStateChanged>(
      event, Handler{*this, event});
  const sim::Duration at = event.at - facts_.world.origin();
  const check::Tally::Row& counts = *facts_.tally.find(sim::Name::none);
  for (size_t index = 0; index < flows.size(); ++index) {
    const int64_t count = counts[static_cast<size_t>(flows[index])];
    if (count != totals_[index]) throughput_[index].add(at, count - std::exchange(totals_[index], count));
  }
  for (check::GroupId id = 0; id < std::ssize(facts_.groups); ++id) {
    Group& group = groups_[id];
    const int64_t lag = facts_.groups[id].lag;
    if (std::exchange(group.last_lag, lag) != lag) group.lag.add(at, lag);
  }
}

}  // namespace klamm::reports
