#include "check/timeline/timeline.h"

#include <set>

#include "check/timeline/frames.h"
#include "check/timeline/journeys.h"
#include "sim/events.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

void set_level(std::vector<Timeline::Level>& levels, sim::Instant at, int64_t value) {
  if (!levels.empty() && levels.back().at == at) levels.pop_back();
  if (value != (levels.empty() ? 0 : levels.back().value)) levels.push_back({at, value});
}

// The history keeps an isolation open until the network heals, though a rejection replaces it.
void add_fault(std::vector<Fault>& of_host, const Fault& fault) {
  for (Fault& earlier : of_host) {
    if (earlier.kind == FaultKind::isolated && fault.kind == FaultKind::rejected)
      earlier.until = std::min(earlier.until, fault.from);
  }
  if (fault.kind != FaultKind::finished) of_host.push_back(fault);
}

std::vector<Timeline::Level> control_by(const Facts& facts, sim::HostId id) {
  const auto cluster_of = [&](sim::HostId host) {
    const std::string& name = facts.world.host(host).name();
    return name.substr(0, name.find('/') + 1);
  };
  std::vector<Timeline::Level> active;
  for (const RoleChange& change : facts.role_changes) {
    if (change.kind != RoleChange::Kind::became_controller || cluster_of(change.host) != cluster_of(id)) continue;
    if (change.host == id || !active.empty()) active.push_back({change.at, change.host == id ? 1 : 0});
  }
  return active;
}

void complete_hosts(const Facts& facts, std::vector<Timeline::Host>& hosts) {
  hosts.resize(facts.hosts.size());
  for (sim::HostId id = 0; id < std::ssize(hosts); ++id) {
    hosts[id].name = facts.text_of(facts.hosts[id].name);
    hosts[id].is_broker = facts.hosts[id].broker >= 0;
    hosts[id].has_run = facts.hosts[id].first_started != never;
    hosts[id].group = facts.hosts[id].declared_group;
    hosts[id].control = control_by(facts, id);
  }
  for (const Fault& fault : facts.faults) add_fault(hosts[fault.host].faults, fault);
  for (const Send& send : facts.sends) {
    if (send.input != none) continue;
    Timeline::Host& host = hosts[facts.producers[send.producer].host];
    host.first_send = std::min(host.first_send, send.at);
    host.last_send = send.at;
  }
}

}  // namespace

// It follows what the history keeps only as totals: throughput, lag, ownership and rebalances.
class TimelineRecorder::Watcher final : public sim::Observer {
 public:
  Watcher(const Facts& facts, OnHop on_hop) : facts_(facts), frames_(facts), journeys_(facts, std::move(on_hop)) {
    facts.world.observe(*this);
    facts.world.network().add_tap(journeys_);
  }

  void observe(const sim::Event& event) override {
    if (event.host == sim::no_host) return;
    timeline_.hosts.resize(facts_.hosts.size());
    timeline_.groups.resize(facts_.groups.size());
    note_membership(event);
    note_progress(event.at - facts_.world.origin());
    frames_.observe(event);
    journeys_.observe(event);
  }

  Timeline finish(std::span<const Finding> findings) {
    timeline_.harmed = journeys_.finish(findings);
    timeline_.partitions = frames_.finish();
    timeline_.resolution = frames_.resolution();
    complete_hosts(facts_, timeline_.hosts);
    for (GroupId id = 0; id < std::ssize(timeline_.groups); ++id)
      timeline_.groups[id].name = facts_.text_of(facts_.groups[id].name);
    for (const Record& record : facts_.records) {
      int64_t& highest = timeline_.highest_numbers[record.name.producer];
      highest = std::max(highest, record.name.number);
    }
    return std::move(timeline_);
  }

 private:
  void note_membership(const sim::Event& event) {
    std::set<sim::Name>& owned = owned_[event.host];
    if (event.is<sim::ProcessEnded>()) owned.clear();
    if (event.is<events::OwnershipChanged>()) {
      const auto& change = event.as<events::OwnershipChanged>();
      owned.erase(change.partition);
      if (change.ownership == events::Ownership::assigned) owned.insert(change.partition);
    }
    set_level(timeline_.hosts[event.host].owned, event.at, std::ssize(owned));
    if (!event.is<events::GroupStateChanged>()) return;
    const GroupId id = facts_.group_ids.get(event.as<events::GroupStateChanged>().group);
    set_level(timeline_.groups[id].rebalancing, event.at, facts_.groups[id].is_rebalancing() ? 1 : 0);
  }

  void note_progress(sim::Duration at) {
    for (size_t index = 0; index < totals_.size(); ++index) {
      const int64_t count = facts_.tally.get(Timeline::flows[index]);
      if (count != totals_[index]) timeline_.throughput[index].add(at, count - std::exchange(totals_[index], count));
    }
    for (GroupId id = 0; id < std::ssize(facts_.groups); ++id) {
      const int64_t lag = facts_.groups[id].lag;
      if (std::exchange(lags_[id], lag) != lag) timeline_.groups[id].lag.add(at, lag);
    }
  }

  const Facts& facts_;
  Frames frames_;
  Journeys journeys_;
  Timeline timeline_;
  std::array<int64_t, Timeline::flows.size()> totals_{};
  Table<int64_t> lags_;               // by group
  Table<std::set<sim::Name>> owned_;  // by host
};

TimelineRecorder::TimelineRecorder(const History& history, OnHop on_hop)
    : watcher_(std::make_unique<Watcher>(history.facts(), std::move(on_hop))) {}

TimelineRecorder::~TimelineRecorder() = default;

Timeline TimelineRecorder::finish(std::span<const Finding> findings) { return watcher_->finish(findings); }

}  // namespace klamm::check
