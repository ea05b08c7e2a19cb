#include "klamm/plan.h"

#include <ostream>

#include "scenarios/model/validation.h"
#include "sdk/cpp/session.h"
#include "search/draw.h"
#include "search/edits.h"
#include "search/plan.h"
#include "search/tuning.h"

namespace klamm {
namespace {

// An application is most at risk between its own writes and Kafka's, which a random time seldom hits.
void aim_at_half_done_work(scenarios::Step& step, bool is_service, Duration plan_begins, sim::Random& random) {
  constexpr std::string_view moments[] = {"send", "ack", "processing", "commit"};
  step.when = {.kind = scenarios::Condition::Kind::moment,
               .quantity = {.name = std::string{moments[random.below(is_service ? 4 : 2)]}}};
  step.within = 10s;
  step.not_before = step.at ? *step.at - plan_begins : step.after;
  step.at = step.after = std::nullopt;
}

}  // namespace

struct Plan::Parts {
  scenarios::Scenario scenario;
};

size_t Plan::size() const { return parts_->scenario.steps.size(); }

std::string Plan::text() const {
  std::string text;
  for (const scenarios::Step& step : parts_->scenario.steps) text += (text.empty() ? "- " : "\n- ") + step.text();
  return text.empty() ? "[]" : text;
}

std::ostream& operator<<(std::ostream& out, const Plan& plan) { return out << plan.text(); }

std::vector<Plan> Plan::shrinks() const {
  const scenarios::Scenario& current = parts_->scenario;
  std::vector<Plan> simpler;
  for (const search::EditStage topology : {search::remove_steps, search::simplify_steps}) {
    for (const search::Edit& edit : topology(current, current)) {
      const auto candidate = std::make_shared<Parts>(*parts_);
      edit(candidate->scenario);
      const std::vector<scenarios::Step>& steps = candidate->scenario.steps;
      const bool is_repeat = !simpler.empty() && simpler.back().parts_->scenario.steps == steps;
      if (steps != current.steps && !is_repeat) simpler.push_back(Plan{candidate});
    }
  }
  return simpler;
}

Planner::Planner(World& world, const FaultOptions& options) {
  sdk::Session& session = world.session();
  const Duration now = std::chrono::ceil<std::chrono::milliseconds>(session.now());
  const scenarios::Origin call{"random faults"};
  scenarios::FaultsSpec faults{.place = call.place, .from = now};
  if (!options.kinds.empty()) faults.kinds.clear();
  for (const std::string& kind : options.kinds) add_fault_kind(call, faults.kinds, kind);
  if (!options.targets.names.empty()) faults.targets = targets_named(session.builder, call, options.targets.names);
  faults.max = checked_max_faults(call.labelled("max"), options.max);
  faults.max_down = checked_max_down(call.labelled("max_down"), options.max_down);

  scenarios::Scenario scenario = session.builder.scenario;
  scenario.faults = std::move(faults);
  scenario.until = now + options.over;
  blank_ = std::make_shared<Plan::Parts>(Plan::Parts{std::move(scenario)});
}

Plan Planner::operator()(uint64_t seed) const {
  scenarios::Scenario planned = search::plan_faults(blank_->scenario, seed);
  sim::Random random{seed, "aim"};
  for (scenarios::Step& step : planned.steps) {
    if (step.when || step.targets.size() != 1 || step.targets.front().kind != scenarios::Target::Kind::host) continue;
    const scenarios::TestHostSpec* victim = blank_->scenario.find_test_host(step.targets.front().name);
    if (victim == nullptr || !random.chance(0.5)) continue;
    aim_at_half_done_work(step, victim->is_service, blank_->scenario.faults->from, random);
  }
  return Plan{std::make_shared<Plan::Parts>(Plan::Parts{std::move(planned)})};
}

void World::play(const Plan& plan) {
  std::vector<scenarios::Step> steps = plan.parts_->scenario.steps;
  // A step's place is where the printed plan has it, after its dash.
  scenarios::Origin at{scenarios::Place{"World::play", 0, 3}};
  for (scenarios::Step& step : steps) {
    ++at.place.line;
    add_drawn_step(session_->amend(scenarios::Origin{at.place.file}), at, step);
  }
  session_->play(std::move(steps));
  session_->builder.scenario.faults_are_drawn = true;
}

void World::random_faults(const FaultOptions& options) {
  const Planner planner{*this, options};
  const Draw how = begin_draw();
  Plan plan = planner(how.seed);
  bool path_exists = true;
  for (const size_t index : how.shrink_path) {
    const std::vector<Plan> simpler = plan.shrinks();
    path_exists = index < simpler.size();
    if (!path_exists) break;
    plan = simpler[index];
  }
  end_draw(plan.text(), path_exists);
  play(plan);
}

Config random_settings(Role role, uint64_t seed, const Config& stated) {
  scenarios::ScenarioBuilder builder;
  scenarios::Scenario& scenario = builder.scenario;
  protocol::Settings* const all[] = {&scenario.clusters.emplace_back().settings,
                                     &scenario.producers.emplace_back().settings,
                                     &scenario.consumers.emplace_back().settings};
  *all[static_cast<size_t>(Role::consumer)] = protocol::Settings{protocol::Scope::consumer};
  protocol::Settings& settings = *all[static_cast<size_t>(role)];
  configure(builder, settings, stated_at(scenarios::Origin{"random_settings"}, stated));
  const protocol::Settings before = settings;
  search::generate(seed, 0, [&] { search::vary_tuning(scenario); });

  Config config = stated;
  for (const auto& [name, value] : settings.stated()) {
    if (!before.is_stated(name)) config.emplace(name, value);
  }
  return config;
}

}  // namespace klamm
