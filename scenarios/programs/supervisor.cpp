#include "scenarios/programs/supervisor.h"

#include <algorithm>

#include "sim/events.h"

namespace klamm::scenarios {
namespace {

constexpr sim::Duration first_backoff = 1s;
constexpr sim::Duration longest_backoff = 5min;
// A process that has run for so long starts again from the first backoff.
constexpr sim::Duration steady_uptime = 10s;
constexpr int most_exits_in_vain = 5;

}  // namespace

void Supervisor::watch(sim::Host& host, Policy policy, GiveUp give_up) {
  Ward& ward = wards_.emplace(host.id(), Ward{&host, policy, std::move(give_up)}).first->second;
  ward.restart = std::make_unique<sim::Timer>(world_, sim::TimerKind::deadline, [&host] { host.start(); });
}

int64_t Supervisor::work_of(sim::Host& host) const {
  using check::Metric;
  const sim::Name name = host.intern(host.name());
  return history_.count(Metric::processed, name) - history_.count(Metric::reprocessed, name);
}

void Supervisor::note_start(sim::Host& host) {
  if (!watches(host)) return;
  Ward& ward = wards_.at(host.id());
  ward.restart->cancel();
  ward.started = world_.now();
  ward.work_at_start = work_of(host);
  ward.is_owed_a_start = false;
}

void Supervisor::note_exit(sim::Host& host, bool has_failed, const std::string& words) {
  if (!watches(host) || host.stop_requested()) return;
  Ward& ward = wards_.at(host.id());
  if (ward.is_abandoned || (!has_failed && !ward.policy.after_success)) return;
  // One that gets further each time will be done in the end.
  if (work_of(host) > ward.work_at_start) {
    ward.exits_in_vain = 0;
    ward.backoff = {};
  } else if (is_healed_ && ++ward.exits_in_vain == most_exits_in_vain) {
    abandon(host);
    return ward.give_up(fmt::format("never stays up: it ends {} times in a row while no fault is on; the last time: {}",
                                    most_exits_in_vain, words));
  }
  schedule(ward);
}

void Supervisor::schedule(Ward& ward) {
  const bool was_steady = world_.now() - ward.started >= steady_uptime;
  ward.backoff = was_steady ? first_backoff : std::clamp(2 * ward.backoff, first_backoff, longest_backoff);
  ward.is_owed_a_start = true;
  ward.restart->arm(std::max<sim::Duration>(ward.backoff, ward.held_until - world_.now()));
}

void Supervisor::note_step(sim::Host& host, sim::Ending how, std::optional<sim::Duration> lasts) {
  if (!watches(host)) return;
  Ward& ward = wards_.at(host.id());
  if (ward.is_abandoned || (!host.running() && !ward.is_owed_a_start)) return;
  if (lasts) {
    // The step itself brings back only what it found running.
    ward.held_until = std::max(ward.held_until, world_.now() + *lasts);
    if (ward.restart->armed())
      ward.restart->arm(std::max<sim::Duration>(ward.restart->remaining(), ward.held_until - world_.now()));
  } else if (how == sim::Ending::killed && ward.policy.after_kill) {
    if (host.running() && !host.stop_requested()) schedule(ward);
  } else {
    // A machine comes back when all is healed, but a program that was told to stop does not.
    ward.restart->cancel();
    ward.is_owed_a_start = how != sim::Ending::stopped || ward.policy.is_kept_up;
  }
}

void Supervisor::abandon(sim::Host& host) {
  if (!watches(host)) return;
  Ward& ward = wards_.at(host.id());
  ward.is_abandoned = true;
  ward.is_owed_a_start = false;
  ward.restart->cancel();
}

void Supervisor::heal() {
  if (std::exchange(is_healed_, true)) return;
  for (auto& [id, ward] : wards_) {
    ward.backoff = std::min(ward.backoff, first_backoff);
    ward.held_until = {};
    if (ward.restart->armed()) {
      ward.restart->arm(std::min(ward.restart->remaining(), first_backoff));
    } else if (ward.is_owed_a_start) {
      simulation_.restart(*ward.host);
    }
  }
}

bool Supervisor::will_start(const sim::Host& host) const {
  return watches(host) && wards_.at(host.id()).restart->armed();
}

bool Supervisor::will_start_any() const {
  return std::ranges::any_of(wards_, [](const auto& entry) { return entry.second.restart->armed(); });
}

}  // namespace klamm::scenarios
