#include "scenarios/programs/exit_wait.h"

#include <algorithm>

#include "scenarios/model/spellings.h"
#include "sim/network.h"
#include "sim/text/figures.h"

namespace klamm::scenarios {
namespace {

constexpr sim::Duration exit_limit = 10min;

}  // namespace

ExitWait::ExitWait(Topology& topology, const Programs& programs, sim::Duration stop_limit)
    : scenario_(topology.scenario()), simulation_(topology.simulation()), programs_(programs), stop_limit_(stop_limit) {
  for (const ProgramSpec& spec : scenario_.programs) {
    for (const std::string& name : spec.host_names()) entries_.push_back({&spec, simulation_.world().find_host(name)});
  }
}

bool ExitWait::is_pending(const Entry& entry) const {
  if (entry.host->running() && entry.host->stop_requested()) return true;
  return entry.spec->restart != ProgramSpec::Restart::always && programs_.is_alive(*entry.host) &&
         !programs_.is_service(*entry.host);
}

bool ExitWait::is_world_impaired() const {
  sim::World& world = simulation_.world();
  const auto is_impaired = [&](const auto& host) { return host->paused() || world.network().impaired(host->id()); };
  const auto lacks_a_node = [](const world::Cluster& cluster) {
    return !std::ranges::all_of(cluster.brokers(), &sim::Host::running) ||
           !std::ranges::all_of(cluster.controllers(), &sim::Host::running);
  };
  const auto is_down = [&](const DatabaseSpec& database) { return !world.find_host(database.name)->running(); };
  return std::ranges::any_of(world.hosts(), is_impaired) || std::ranges::any_of(scenario_.databases, is_down) ||
         std::ranges::any_of(simulation_.clusters(), lacks_a_node);
}

void ExitWait::wait_for(const std::function<bool(const Entry&)>& is_awaited) {
  const auto is_stopping = [&](const Entry& entry) { return is_awaited(entry) && entry.host->stop_requested(); };
  const sim::Instant began = simulation_.world().now();
  // A rolling restart that is still on the agenda has more programs to stop.
  simulation_.run_until([&] { return simulation_.agenda().empty() && std::ranges::none_of(entries_, is_awaited); },
                        exit_limit);
  simulation_.agenda().run_until([&] { return std::ranges::none_of(entries_, is_stopping); }, began + stop_limit_);
}

void ExitWait::wait_under_faults() {
  // One with a `group` catches up once all is healed, as any consumer does. So does one that needs a restart.
  const auto is_awaited = [this](const Entry& entry) {
    return is_pending(entry) && entry.host->running() && !entry.host->paused() &&
           (entry.spec->group.empty() || entry.host->stop_requested());
  };
  if (std::ranges::none_of(entries_, is_awaited)) return;
  wait_for(is_awaited);
  if (is_world_impaired()) return;
  for (Entry& entry : entries_) entry.is_given_up = is_awaited(entry);
}

void ExitWait::wait_once_healed() {
  if (entries_.empty()) return;
  wait_for([this](const Entry& entry) { return is_pending(entry) && !entry.is_given_up; });
}

std::string ExitWait::ignored_stop(const Entry& entry) const {
  return entry.spec->place.describe(fmt::format("{} has not exited {} after {}", entry.host->name(),
                                                span_text(stop_limit_),
                                                spelling_of(entry.spec->stop_signal, spellings::stop_signals)));
}

std::optional<std::string> ExitWait::first_ignored_stop() const {
  for (const Entry& entry : entries_) {
    if (entry.host->running() && entry.host->stop_requested()) return ignored_stop(entry);
  }
  return std::nullopt;
}

void ExitWait::report(std::vector<std::string>& problems, std::vector<std::string>& caveats) const {
  for (const Entry& entry : entries_) {
    const std::string& name = entry.host->name();
    if (!is_pending(entry)) continue;
    if (entry.host->running() && entry.host->stop_requested()) {
      problems.push_back(ignored_stop(entry));
      continue;
    }
    const std::string words = fmt::format("{} has not exited in {}", name, span_text(exit_limit));
    simulation_.history().note(words);
    // A file with `until` says that something in it runs without end.
    if (!scenario_.until && programs_.reached_for_no_broker()) {
      problems.push_back(entry.spec->place.describe(words + ", and no program has reached for a broker; it may hang"));
    } else {
      caveats.push_back(words);
    }
  }
}

}  // namespace klamm::scenarios
