// Processes, faults, and the standing of brokers and controllers.
#include "check/history/facts.h"
#include "protocol/errors.h"
#include "protocol/events/client.h"
#include "sim/events.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

FaultKind kind_of(sim::Ending how) {
  switch (how) {
    case sim::Ending::finished: return FaultKind::finished;
    case sim::Ending::stopped: return FaultKind::stopped;
    case sim::Ending::exited: return FaultKind::exited;
    case sim::Ending::killed: return FaultKind::killed;
    case sim::Ending::powered_off: break;
  }
  return FaultKind::powered_off;
}

FaultKind kind_of(sim::DeadEnd why) {
  return why == sim::DeadEnd::forgotten ? FaultKind::forgotten_connection : FaultKind::old_address;
}

struct HostHandler {
  Facts& facts;
  const sim::Event& event;

  HostFacts& host() const { return facts.hosts[event.host]; }

  Fault& begin(FaultKind kind) const {
    host().open_faults.push_back(static_cast<FaultId>(facts.faults.size()));
    return facts.faults.emplace_back(Fault{event.host, kind, event.at, facts.world.event_count()});
  }

  template <class Matches>
  void end(Matches matches) const {
    std::erase_if(host().open_faults, [&](FaultId id) {
      Fault& fault = facts.faults[id];
      if (!matches(fault)) return false;
      fault.until = event.at;
      fault.until_order = facts.world.event_count();
      return true;
    });
  }

  void end(FaultKind kind) const {
    end([kind](const Fault& fault) { return fault.kind == kind; });
  }

  // For a fault that is over as it happens.
  Fault& strike(FaultKind kind) const {
    return facts.faults.emplace_back(Fault{event.host, kind, event.at, facts.world.event_count(), event.at});
  }

  void on(const sim::ProcessStarted& /*started*/) const {
    end([](const Fault& fault) { return is_process(fault.kind); });
    HostFacts& self = host();
    self.running = true;
    if (!self.releases.empty()) self.releases.back().from = std::min(self.releases.back().from, event.at);
    self.first_started = std::min(self.first_started, event.at);
    self.directory_failed_at = never;
    self.gave_up_on = sim::Name::none;
  }

  // The fault is dated from the request, since leadership moves before the process ends.
  void on(const sim::StopRequested& /*requested*/) const { begin(FaultKind::stopped); }

  void on(const sim::ProcessEnded& ended) const {
    HostFacts& self = host();
    end(FaultKind::paused);
    const bool gave_up = self.gave_up_on != sim::Name::none && ended.how == sim::Ending::finished;
    const FaultKind kind = gave_up ? FaultKind::exited : kind_of(ended.how);
    self.last_ending = none;
    for (const FaultId id : self.open_faults) {
      if (facts.faults[id].kind == kind) self.last_ending = id;
    }
    if (self.last_ending == none) {
      begin(kind).detail = gave_up ? self.gave_up_on : ended.reason;
      self.last_ending = self.open_faults.back();
    }
    if (kind == FaultKind::exited) facts.tally.add(Metric::exits, {.client = self.client, .host = self.name});
    self.running = self.registered = false;
    self.backlog = 0;
  }

  void on(const sim::Paused& /*paused*/) const { begin(FaultKind::paused); }

  void on(const sim::Resumed& /*resumed*/) const { end(FaultKind::paused); }

  void on(const sim::NetworkChanged& change) const {
    switch (change.fault) {
      case sim::NetworkFault::isolate: begin(FaultKind::isolated); break;
      case sim::NetworkFault::reject: begin(FaultKind::rejected); break;
      case sim::NetworkFault::block: begin(FaultKind::blocked).peer = static_cast<sim::HostId>(change.peer); break;
      case sim::NetworkFault::slow: begin(FaultKind::slowed); break;
      case sim::NetworkFault::heal:
        end([&](const Fault& fault) {
          return is_network(fault.kind) && (change.peer == sim::no_host || fault.peer == change.peer);
        });
        break;
    }
  }

  void on(const sim::Readdressed& /*moved*/) const { strike(FaultKind::readdressed); }

  void on(const sim::IdleLimitSet& set) const {
    end(FaultKind::drops_idle);
    if (set.limit_ms > 0) begin(FaultKind::drops_idle).amount = set.limit_ms;
  }

  void on(const sim::DeadEndMet& met) const {
    Fault& fault = begin(kind_of(met.why));
    fault.peer = static_cast<sim::HostId>(met.peer);
    fault.amount = met.idle_limit_ms;
  }

  // Of several to one peer, the oldest.
  void on(const sim::DeadEndLeft& left) const {
    bool is_found = false;
    end([&](const Fault& fault) {
      return fault.kind == kind_of(left.why) && fault.peer == left.peer && !std::exchange(is_found, true);
    });
  }

  void on(const sim::DiskChanged& change) const {
    const bool destroys = change.fault == sim::DiskFault::wipe || change.fault == sim::DiskFault::corrupt;
    if (destroys && facts.text_of(change.disk) == "metadata") {
      host().metadata_damage = static_cast<FaultId>(facts.faults.size());
    }
    switch (change.fault) {
      case sim::DiskFault::wipe: strike(FaultKind::wiped).detail = change.disk; break;
      case sim::DiskFault::corrupt: strike(FaultKind::corrupted).detail = change.disk; break;
      case sim::DiskFault::fill: begin(FaultKind::disk_full).detail = change.disk; break;
      case sim::DiskFault::fail: begin(FaultKind::disk_failed).detail = change.disk; break;
      case sim::DiskFault::slow: begin(FaultKind::disk_slow).detail = change.disk; break;
      case sim::DiskFault::repair:
        end([&](const Fault& fault) { return is_disk(fault.kind) && fault.detail == change.disk; });
        break;
    }
  }

  void on(const sim::ClockSkewed& skewed) const {
    strike(FaultKind::clock_skewed).amount = skewed.by_ms;
    facts.least_skew =
        std::min(facts.least_skew, sim::millis(facts.world.host(event.host).calendar_ms()) - facts.world.calendar());
  }

  void on(const sim::FileCorrupted& corrupted) const { host().corrupted_file = corrupted.path; }

  void on(const events::BrokerStarted& started) const {
    host().cluster = started.cluster;
    host().broker = started.broker;
    facts.clusters[started.cluster].broker_hosts[started.broker] = event.host;
  }

  void on(const events::BrokerStandingChanged& change) const {
    ClusterFacts& cluster = facts.clusters[change.cluster];
    if (!cluster.advance_to(change.metadata_offset)) return;
    const sim::HostId id = cluster.broker_hosts.get(change.broker);
    if (id == sim::no_host) return;
    HostFacts& broker = facts.hosts[id];
    if (change.standing == events::BrokerStanding::registered_fenced) broker.registered = broker.running;
    const auto is_stop = [this](FaultId fault) { return facts.faults[fault].kind == FaultKind::stopped; };
    if (change.standing == events::BrokerStanding::fenced && broker.standing == events::BrokerStanding::unfenced &&
        std::ranges::none_of(broker.open_faults, is_stop)) {
      facts.role_changes.push_back({event.at, id, RoleChange::Kind::fenced});
    }
    broker.standing = change.standing;
  }

  void on(const events::BrokerHalted& halted) const {
    host().halted_ahead_of_leader = halted.partition != sim::Name::none;
  }

  void on(const events::LogDirectoryFailed& failed) const {
    host().directory_failed_at = event.at;
    const auto kind = failed.full != 0 ? RoleChange::Kind::directory_full : RoleChange::Kind::directory_failed;
    facts.role_changes.push_back({event.at, event.host, kind, failed.directory, facts.world.event_count()});
    facts.tally.add(Metric::offline_directories, {.host = host().name});
  }

  void on(const events::ApplicationStarted& started) const {
    host().client = started.client;
    host().commit = started.commit;
  }

  void on(const events::ApplicationGaveUp& gave_up) const {
    host().gave_up_on = gave_up.error;
    // A broker's error was counted when it was received, and a producer's own when a send failed with it.
    if (host().commit && !protocol::find_error(facts.text_of(gave_up.error)))
      facts.count_error(gave_up.client, gave_up.error);
  }

  void on(const events::BacklogChanged& backlog) const {
    HostFacts& self = host();
    self.backlog = backlog.records;
    facts.tally.raise(Metric::max_queue, {.client = self.client, .host = self.name}, backlog.records);
  }

  void on(const events::ErrorReceived& received) const {
    const sim::Name declared = host().client;
    facts.count_error(declared != sim::Name::none ? declared : received.client, received.error);
  }
};

}  // namespace

bool track_hosts(Facts& facts, const sim::Event& event) {
  return dispatch<events::BacklogChanged, events::ErrorReceived, events::BrokerStandingChanged, events::BrokerStarted,
                  events::BrokerHalted, sim::FileCorrupted, events::LogDirectoryFailed, events::ApplicationStarted,
                  events::ApplicationGaveUp, sim::ProcessStarted, sim::StopRequested, sim::ProcessEnded, sim::Paused,
                  sim::Resumed, sim::NetworkChanged, sim::DiskChanged, sim::ClockSkewed, sim::Readdressed,
                  sim::IdleLimitSet, sim::DeadEndMet, sim::DeadEndLeft>(event, HostHandler{facts, event});
}

}  // namespace klamm::check
