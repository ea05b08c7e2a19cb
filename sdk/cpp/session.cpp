#include "sdk/cpp/session.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text/figures.h"

namespace klamm::sdk {
namespace {

// A function that yields without end, at one instant, is stopped within a second.
constexpr uint64_t most_turns_at_one_instant = 10'000'000;

}  // namespace

// The users' functions refer to the members, so they must end first.
Session::~Session() {
  if (simulation_) simulation_->world().shut_down();
}

void Session::begin() {
  sim::World& world = simulation_.emplace(seed, protocol::Rules{context.scenario.kafka}).world();
  world.set_log_level(log);
  world.set_budget(UINT64_MAX, most_turns_at_one_instant);
  world.observe(*this);
  faults_.emplace(stage_.emplace(context.scenario, *simulation_));
}

world::Simulation& Session::simulation() {
  if (!simulation_) throw scenarios::BadInput({"World"}, "start a cluster first, with world.cluster()");
  return *simulation_;
}

scenarios::Stage& Session::stage() {
  simulation();
  return *stage_;
}

scenarios::Faults& Session::faults() {
  simulation();
  return *faults_;
}

Duration Session::now() { return simulation().world().now() - simulation().world().origin(); }

world::Cluster& Session::cluster_named(const Arguments& call, const std::string& name) {
  std::deque<world::Cluster>& all = simulation().clusters();
  if (name.empty() && all.size() == 1) return all.front();
  return simulation().cluster(context.cluster(call.text(name), name).name);
}

void Session::require_test_body(const Arguments& call) const {
  if (is_driving_) call.refuse("only the test itself may do this, not a host's function or a condition");
}

void Session::drive(const std::function<void()>& advance) {
  require_test_body(Arguments{"running the world"});
  is_driving_ = true;
  try {
    advance();
    check_invariants();
  } catch (const sim::Crash& crash) {
    // For a test that catches this and goes on.
    simulation().world().host(crash.host).kill();
    is_driving_ = false;
    throw;
  } catch (...) {
    is_driving_ = false;
    throw;
  }
  is_driving_ = false;
  if (!breach_.empty()) throw std::runtime_error{std::exchange(breach_, {})};
}

bool Session::run_until(const world::Predicate& done, Duration limit, world::Pace pace) {
  const sim::Instant end = simulation().world().now() + std::min(limit, forever / 4);
  const world::Predicate done_or_broken = [&] { return !check_invariants() || (done && done()); };
  bool reached = false;
  drive([&] { reached = simulation().agenda().run_until(invariants_.empty() ? done : done_or_broken, end, pace); });
  return reached;
}

void Session::add_invariant(std::string name, World::Condition holds) {
  invariants_.emplace_back(std::move(name), std::move(holds));
}

bool Session::check_invariants() {
  for (const auto& [name, holds] : invariants_) {
    if (!breach_.empty() || holds()) continue;
    breach_ = fmt::format("the invariant '{}' broke at {}", name, moment_text(now()));
  }
  return breach_.empty();
}

void Session::apply(scenarios::Step step) {
  drive([&] { faults().apply(single_steps_.emplace_back(std::move(step))); });
}

void Session::play(std::vector<scenarios::Step> steps) {
  Play& play = plays_.emplace_back();
  play.steps = std::move(steps);
  play.sequence.emplace(play.steps, stage(), faults(), problems_);
}

void Session::mark_as_drawn() {
  has_drawn_faults_ = true;
  for (scenarios::Step& step : plays_.back().steps) step.drawn = true;
}

std::optional<int64_t> Session::drawn_faults_played() const {
  if (!has_drawn_faults_ || !faults_) return std::nullopt;
  scenarios::RunResult result;
  faults_->report(result);
  return result.drawn_faults_played.value_or(0);
}

void Session::finish_steps(Duration limit) {
  const world::Agenda& agenda = simulation().agenda();
  const auto& all = simulation().clusters();
  const auto are_over = [&] {
    return agenda.empty() && std::ranges::all_of(all, &world::Cluster::administrator_is_idle);
  };
  const auto give_up_a_step = [](Play& play) { return play.sequence->give_up(); };
  while (!run_until(are_over, limit) && (agenda.has_timed_actions() || std::ranges::any_of(plays_, give_up_a_step))) {
  }
  for (Play& play : plays_) play.sequence->cut_short("the run ended first");
}

const Machine* Session::unfinished_job() const {
  const auto found =
      std::ranges::find_if(machines, [](const Machine& each) { return !each.is_service() && each.host().running(); });
  return found == machines.end() ? nullptr : &*found;
}

check::Verdict Session::settle(Duration limit) {
  finish_steps(limit);
  const auto jobs_are_done = [this] { return unfinished_job() == nullptr; };
  if (!run_until(jobs_are_done, limit)) {
    drive([this] { simulation().heal_all(); });
    if (!run_until(jobs_are_done, limit)) {
      problems_.push_back(fmt::format(
          "{} has not returned {} after every fault was healed; if it is meant to run on, start it with world.service",
          unfinished_job()->host().name(), span_text(limit)));
    }
  }
  check::Verdict verdict;
  drive([&] { verdict = simulation().settle(limit); });
  for (const scenarios::Step* step : faults().idle_interceptions()) {
    if (!step->optional) problems_.push_back(step->place.describe("the step " + step->text() + " matched no request"));
  }
  if (!problems_.empty()) throw std::runtime_error{fmt::to_string(fmt::join(std::exchange(problems_, {}), "\n"))};
  return verdict;
}

}  // namespace klamm::sdk
