#include "sdk/cpp/session.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text/figures.h"

namespace klamm::sdk {

void Session::begin() {
  const auto on_event = [this](const sim::Event& /*event*/, const sim::World& /*world*/) { check_invariants(); };
  run_.emplace(builder.scenario, scenarios::RunOptions{seed, log, on_event}).start(*this);
}

scenarios::Run& Session::run() {
  if (!run_) throw scenarios::BadInput({"World"}, "start a cluster first, with world.cluster()");
  return *run_;
}

Duration Session::now() { return simulation().world().now() - simulation().world().origin(); }

world::Cluster& Session::cluster_named(const scenarios::Origin& call, const std::string& name) {
  std::deque<world::Cluster>& all = simulation().clusters();
  if (name.empty() && all.size() == 1) return all.front();
  return simulation().cluster(builder.cluster(call, name).name);
}

void Session::require_test_body(const scenarios::Origin& call) const {
  if (is_driving_) call.refuse("only the test itself may do this, not a host's function or a condition");
}

scenarios::ScenarioBuilder& Session::amend(const scenarios::Origin& call) {
  require_test_body(call);
  run();
  return builder;
}

void Session::drive(const std::function<void()>& action) {
  require_test_body(scenarios::Origin{"running the world"});
  is_driving_ = true;
  try {
    action();
    throw_if_broken();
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
}

bool Session::run_until(const world::Predicate& done, Duration limit, world::Pace pace) {
  bool reached = false;
  drive([&] { reached = advance(done, limit, pace); });
  return reached;
}

bool Session::advance(const world::Predicate& done, Duration limit, world::Pace pace) {
  const sim::Instant end = simulation().world().now() + std::min(limit, forever / 4);
  const world::Predicate done_or_broken = [&] { return !check_invariants() || (done && done()); };
  const bool reached = run().advance(invariants_.empty() ? done : done_or_broken, end, pace);
  throw_if_broken();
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

void Session::throw_if_broken() {
  if (!check_invariants()) throw std::runtime_error{std::exchange(breach_, {})};
}

void Session::apply(scenarios::Step step) {
  drive([&] { run().faults().apply(single_steps_.emplace_back(std::move(step))); });
}

void Session::play(std::vector<scenarios::Step> steps) { run().play(plays_.emplace_back(std::move(steps))); }

std::optional<int64_t> Session::drawn_faults_played() {
  scenarios::RunResult result;
  if (has_begun()) run().faults().report(result);
  return result.drawn_faults_played;
}

const Machine* Session::unfinished_job() const {
  const auto found =
      std::ranges::find_if(machines, [](const Machine& each) { return !each.is_service() && each.host().running(); });
  return found == machines.end() ? nullptr : &*found;
}

void Session::await_work() {
  while (!advance([this] { return run().steps_are_over(); }, builder.scenario.settle) &&
         (simulation().agenda().has_timed_actions() || run().give_up_a_step())) {
  }
}

void Session::await_exits() {
  const Duration limit = builder.scenario.settle;
  const auto jobs_are_done = [this] { return unfinished_job() == nullptr; };
  if (advance(jobs_are_done, limit)) return;
  simulation().heal_all();
  if (advance(jobs_are_done, limit)) return;
  run().problems().push_back(fmt::format(
      "{} has not returned {} after every fault was healed; if it is meant to run on, start it with world.service",
      unfinished_job()->host().name(), span_text(limit)));
}

check::Verdict Session::settle(Duration limit) {
  scenarios::RunResult result;
  drive([&] {
    builder.scenario.settle = limit;
    result = run().finish();
  });
  if (!result.problems.empty()) throw std::runtime_error{fmt::to_string(fmt::join(result.problems, "\n"))};
  return std::move(result.verdict);
}

}  // namespace klamm::sdk
