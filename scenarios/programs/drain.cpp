#include "scenarios/programs/drain.h"

#include <algorithm>

#include "protocol/events/application.h"
#include "protocol/events/consumer.h"
#include "protocol/events/groups.h"
#include "protocol/events/outside.h"
#include "protocol/events/producer.h"
#include "sim/events.h"

namespace klamm::scenarios {
namespace {

// Twice the usual interval of an auto-commit.
constexpr sim::Duration quiet_time = 10s;
// Connection pools and requests usually time out after 30 s, and a dead member's session after 45 s.
constexpr sim::Duration recovery_time = 50s;
constexpr sim::Duration drain_check_interval = 100ms;
constexpr sim::Duration steady_time = 1s;

// Whether the scenario has more than Kafka to wait for.
bool needs_draining(const Scenario& scenario) {
  const auto is_supervised = [](const ProgramSpec& program) { return program.restart != ProgramSpec::Restart::never; };
  return !scenario.databases.empty() || !scenario.callers.empty() || !scenario.checks.empty() ||
         std::ranges::any_of(scenario.programs, is_supervised);
}

}  // namespace

Drain::Drain(Topology& topology, const Supervisor& supervisor)
    : scenario_(topology.scenario()), simulation_(topology.simulation()), supervisor_(supervisor) {
  world_.observe(*this);
}

void Drain::observe(const sim::Event& event) {
  namespace events = protocol::events;
  const bool is_upset = event.is<sim::NetworkChanged>() || event.is<sim::DiskChanged>() || event.is<sim::Resumed>() ||
                        (event.is<sim::ProcessStarted>() && event.as<sim::ProcessStarted>().incarnation > 1);
  if (is_upset) last_upset_ = event.at;
  if (is_upset || event.is<sim::ProcessStarted>() || event.is<events::RecordSent>() ||
      event.is<events::RecordAcked>() || event.is<events::RecordHanded>() || event.is<events::RecordHandled>() ||
      event.is<events::BatchFetched>() || event.is<events::CallEnded>() || event.is<events::OffsetCommitted>()) {
    last_move_ = event.at;
  }
}

bool Drain::is_drained() {
  const check::History& history = simulation_.history();
  const sim::Duration quiet = world_.now() - last_move_;
  if (quiet < quiet_time || supervisor_.will_start_any() || !simulation_.agenda().empty()) return false;
  // What a check looks at may be waiting for a timeout that leaves no other trace.
  if (!scenario_.checks.empty() && last_upset_ && world_.now() - *last_upset_ < recovery_time) return false;
  return history.caught_up() || world_.now() >= catch_up_by_;
}

void Drain::wait_out() {
  if (!needs_draining(scenario_)) return catch_up();
  const sim::Instant end = world_.now() + scenario_.settle;
  while (world_.now() < end && !is_drained()) simulation_.run_for(std::min(drain_check_interval, end - world_.now()));
}

void Drain::catch_up() {
  const check::History& history = simulation_.history();
  const sim::Instant end = std::max(catch_up_by_, world_.now() + std::min(scenario_.settle, quiet_time));
  for (sim::Instant since = world_.now(); world_.now() < end && world_.now() - since < steady_time;) {
    simulation_.run_for(std::min(drain_check_interval, end - world_.now()));
    if (!history.caught_up()) since = world_.now();
  }
}

}  // namespace klamm::scenarios
