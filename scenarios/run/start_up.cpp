#include "scenarios/run/start_up.h"

#include <algorithm>

#include "protocol/events/consumer.h"
#include "protocol/events/outside.h"
#include "protocol/events/producer.h"

namespace klamm::scenarios {
namespace {

constexpr sim::Duration longest_wait_of_callers = 2min;
// A record that has just been fetched or acknowledged has the rest of its way ahead: a database, a commit.
constexpr sim::Duration longest_afterglow = 500ms;

}  // namespace

StartUp::StartUp(Topology& topology) : topology_(topology) { world_.observe(*this); }

void StartUp::observe(const sim::Event& event) {
  namespace events = protocol::events;
  if (!is_over_ &&
      (event.is<events::RecordHanded>() || event.is<events::BatchFetched>() || event.is<events::RecordAcked>()))
    hosts_at_work_.insert(event.host);
}

void StartUp::wait_out() {
  if (is_over_) return;
  const StartUpSpec& spec = *scenario_.start_up;
  // Real brokers' seeds may share a fixed time, which not even the wait of callers prolongs.
  if (scenario_.real_kafka() == nullptr || spec.at_most > 0s) {
    const sim::Instant latest = world_.origin() + await_callers() + spec.at_most;
    if (advance([this] { return are_all_at_work(); }, latest))
      advance(nullptr, std::min(latest, world_.now() + std::min(spec.at_most / 10, longest_afterglow)));
  }
  advance(nullptr, world_.origin() + spec.at_least);
  is_over_ = true;
}

bool StartUp::advance(const world::Predicate& done, sim::Instant end) {
  return topology_.simulation().agenda().run_until(done ? world::once_per_event(world_, done) : nullptr,
                                                   std::min(end, topology_.until().value_or(end)));
}

// Their workload begins only once their service listens, and so does the time that start-up may take of it.
sim::Duration StartUp::await_callers() {
  advance([this] { return has_counted_callers(check::Metric::sent); }, world_.origin() + longest_wait_of_callers);
  return world_.now() - world_.origin();
}

bool StartUp::has_counted_callers(check::Metric metric) {
  return std::ranges::all_of(scenario_.callers, [&](const CallerSpec& caller) {
    return caller.start != 0s || topology_.simulation().history().count(metric, topology_.name(caller.name)) > 0;
  });
}

// One instance will do, since the others may get no partition.
bool StartUp::is_at_work(const ProgramSpec& program) {
  return std::ranges::any_of(topology_.resolve({{Target::Kind::client, program.name}}),
                             [this](const sim::Host* host) { return hosts_at_work_.contains(host->id()); });
}

// A program with neither `group` nor `input` may be a stand-in that never meets a record.
bool StartUp::are_all_at_work() {
  bool is_any_at_work = !scenario_.callers.empty();
  for (const ProgramSpec& program : scenario_.programs) {
    if (program.start != 0s) continue;
    if (is_at_work(program)) {
      is_any_at_work = true;
    } else if (!program.group.empty() || program.input) {
      return false;
    }
  }
  return is_any_at_work && has_counted_callers(check::Metric::acked);
}

}  // namespace klamm::scenarios
