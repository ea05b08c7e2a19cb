#include "klamm/plan.h"

#include <ostream>

#include "scenarios/file/read/sections.h"
#include "sdk/cpp/session.h"
#include "search/draw.h"
#include "search/edits.h"
#include "search/plan.h"
#include "search/tuning.h"

namespace klamm {
namespace {

// Each broker is among the fuzzer's victims several times, by name and by role, and it is the user's code that is
// tested.
constexpr int weight_of_a_users_host = 4;

// The fuzzer finds a file's clients in the scenario, and a test's hosts are not there.
scenarios::Targets with_hosts_by_name(const scenarios::Targets& targets, const sdk::Session& session) {
  using Kind = scenarios::Target::Kind;
  scenarios::Targets spelt_out;
  for (const scenarios::Target& target : targets) {
    spelt_out.push_back(target);
    if (target.kind == Kind::client) spelt_out.back().kind = Kind::host;
    if (target.kind != Kind::all && target.kind != Kind::clients) continue;
    for (const sdk::Machine& machine : session.machines) {
      spelt_out.insert(spelt_out.end(), weight_of_a_users_host, {Kind::host, machine.host().name()});
    }
  }
  return spelt_out;
}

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
  std::map<std::string, bool> is_service{};  // by the name of each of the user's hosts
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
  for (const search::EditStage stage : {search::remove_steps, search::simplify_steps}) {
    for (const search::Edit& edit : stage(current, current)) {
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
  const sdk::Arguments call{"random faults"};
  sdk::Arguments::Fields fields{{"max", call.number(options.max)}, {"max_down", call.number(options.max_down)}};
  if (!options.kinds.empty()) fields.emplace_back("kinds", call.list(options.kinds));
  if (!options.targets.names.empty()) fields.emplace_back("targets", call.list(options.targets.names));

  scenarios::Scenario scenario = session.context.scenario;
  scenario.faults = scenarios::read_faults(session.context, call.map(std::move(fields)));
  scenario.faults->targets = with_hosts_by_name(scenario.faults->targets, session);
  scenario.faults->from = now;
  scenario.until = now + options.over;
  std::map<std::string, bool> is_service;
  for (const sdk::Machine& machine : session.machines) is_service.emplace(machine.host().name(), machine.is_service());
  // Faults that are aimed at groups would mostly be wasted on the others.
  std::erase_if(scenario.consumers, [&](const scenarios::ConsumerSpec& each) { return !is_service.at(each.name); });
  blank_ = std::make_shared<Plan::Parts>(Plan::Parts{std::move(scenario), std::move(is_service)});
}

Plan Planner::operator()(uint64_t seed) const {
  scenarios::Scenario planned = search::plan_faults(blank_->scenario, seed);
  sim::Random random{seed, "aim"};
  for (scenarios::Step& step : planned.steps) {
    if (step.when || step.targets.size() != 1 || step.targets.front().kind != scenarios::Target::Kind::host) continue;
    const auto victim = blank_->is_service.find(step.targets.front().name);
    if (victim == blank_->is_service.end() || !random.chance(0.5)) continue;
    aim_at_half_done_work(step, victim->second, blank_->scenario.faults->from, random);
  }
  return Plan{std::make_shared<Plan::Parts>(Plan::Parts{std::move(planned)})};
}

// Through its text, so that what is printed is what was played.
void World::play(const Plan& plan) {
  play(plan.text());
  session().mark_as_drawn();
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
  scenarios::Context context;
  scenarios::Scenario& scenario = context.scenario;
  protocol::Settings* const all[] = {&scenario.clusters.emplace_back().settings,
                                     &scenario.producers.emplace_back().settings,
                                     &scenario.consumers.emplace_back().settings};
  *all[static_cast<size_t>(Role::consumer)] = protocol::Settings{protocol::Scope::consumer};
  protocol::Settings& settings = *all[static_cast<size_t>(role)];
  const sdk::Arguments call{"random_settings"};
  const scenarios::Node node = call.config(stated);
  context.read_settings(&node, settings, {});
  const protocol::Settings before = settings;
  search::generate(seed, 0, [&] { search::vary_tuning(scenario); });

  Config config = stated;
  for (const auto& [name, value] : settings.stated()) {
    if (!before.is_stated(name)) config.emplace(name, value);
  }
  return config;
}

}  // namespace klamm
