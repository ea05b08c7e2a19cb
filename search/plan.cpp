#include "search/plan.h"

#include <algorithm>

#include "search/cascade.h"
#include "search/draw.h"
#include "search/fault_steps.h"
#include "search/service_faults.h"
#include "search/tuning.h"

namespace klamm::search {
namespace {

using scenarios::Scenario;
using scenarios::Step;
using scenarios::Verb;

enum Stream : uint8_t { tuning_stream, fault_stream };

sim::Duration input_end(const scenarios::ProgramSpec& program) {
  return program.start.value_or(0s) + program.input->count * program.input->every;
}

// When the last record is due. Zero if the file declares none.
sim::Duration last_record_time(const Scenario& scenario) {
  sim::Duration end{0};
  const auto add = [&](const auto& senders) {
    for (const auto& sender : senders) end = std::max(end, sender.start.value_or(0s) + sender.count * sender.every);
  };
  add(scenario.producers);
  add(scenario.callers);
  for (const scenarios::ProgramSpec& program : scenario.programs) {
    if (program.input) end = std::max(end, input_end(program));
  }
  return end;
}

sim::Duration workload_end(const Scenario& scenario) {
  const sim::Duration end = last_record_time(scenario);
  if (!scenario.until) return end;
  // Faults that meet no work are not worth the seed of a real program.
  return scenario.executes() && end > 0s ? std::min(end, *scenario.until) : *scenario.until;
}

uint64_t first_of_its_family(uint64_t seed) { return (seed - 1) / seeds_of_a_family * seeds_of_a_family + 1; }

// A JIT takes many records to warm up, and what it has not done by the snapshot it does again in every seed. Half of
// the workload is left for the faults in any case, and half of each program that ends with its input.
scenarios::StartUpSpec start_up_for(const Scenario& scenario, uint64_t seed) {
  sim::Duration end = workload_end(scenario);
  for (const scenarios::ProgramSpec& program : scenario.programs) {
    if (program.input) end = std::min(end, input_end(program));
  }
  return {.seed = first_of_its_family(seed),
          .at_least = sim::millis(sim::to_millis(end) * 3 / 10),
          .at_most = sim::millis(sim::to_millis(end) / 2)};
}

// A few kinds at a time reach states that an even mix of all would break up.
std::vector<Verb> draw_kinds(const std::vector<Verb>& allowed) {
  std::vector<Verb> kinds;
  for (int64_t count = draw_between(1, 4); count > 0; --count) kinds.push_back(draw_one(allowed));
  return kinds;
}

// Has the step wait for a moment at which something is half done.
void aim(Step& step, const Scenario& scenario, const Victims& victims, bool after_a_fault) {
  struct Aim {
    std::string moment;
    std::string of;
    bool on_broker;
  };
  std::vector<Aim> aims{{"ack", "", false}};
  if (!victims.partitions.empty()) {
    const std::string topic = draw_one(victims.partitions).name.topic;
    aims.insert(aims.end(), {{"append", topic, true}, {"append", topic, true}, {"high watermark", topic, true}});
    if (after_a_fault) {
      aims.insert(aims.end(), {{"election", topic, true},
                               {"election", topic, true},
                               {"truncation", topic, true},
                               {"partition change", topic, false},
                               {"partition change", topic, false}});
    }
  }
  if (const std::vector<std::string> consumers = consumers_in(scenario); !consumers.empty()) {
    const std::string consumer = draw_one(consumers);
    aims.insert(aims.end(), {{"processing", "", false}, {after_a_fault ? "group change" : "commit", consumer, true}});
  }
  const Aim chosen = draw_one(aims);
  step.when = {.kind = scenarios::Condition::Kind::moment, .quantity = {chosen.of, chosen.moment}};
  step.within = 20s;
  if (chosen.on_broker && victims.any_broker && step.targets.size() == 1 && draw_chance(40)) {
    step.targets = {{scenarios::Target::Kind::that_host}};
  }
}

// The pause before a fault: on the heels of the one before, just as that one ends, or once it is over.
sim::Duration draw_gap(const Step& before, bool may_overlap) {
  const sim::Duration lasts = before.lasts.value_or(0s);
  if (draw_chance(may_overlap ? 50 : 10)) return draw_duration(1ms, std::max<sim::Duration>(lasts, 1s));
  return lasts + (may_overlap ? draw_duration(1ms, 16s) : draw_duration(500ms, 24s));
}

// A new address comes only with the next start.
Step restart_after(const Step& move, const scenarios::FaultsSpec& faults) {
  Step restart{.verb = Verb{"rolling_restart"}, .targets = move.targets, .max_down = faults.max_down};
  if (move.targets.front().kind == scenarios::Target::Kind::brokers) return restart;
  std::vector<Verb> ends{Verb{"stop"}};
  for (const Verb end : {Verb{"kill"}, Verb{"power_off"}}) {
    if (std::ranges::count(faults.kinds, end) > 0) ends.push_back(end);
  }
  restart.verb = draw_one(ends);
  restart.lasts = draw_duration(32ms, 16s);
  return restart;
}

// Faults that have nothing to do with each other. The first has no time yet.
std::vector<Step> draw_scattered(const Scenario& scenario, const Victims& victims) {
  const scenarios::FaultsSpec& faults = *scenario.faults;
  std::vector<Verb> allowed = faults.kinds;
  const bool only_real = !victims.all.empty() && std::ranges::all_of(victims.all, &Victim::is_real);
  if (only_real && std::ranges::any_of(allowed, scenarios::acts_on_network))
    std::erase_if(allowed, [](Verb verb) { return !scenarios::acts_on_network(verb); });
  const std::vector<Verb> kinds = draw_kinds(allowed);
  const bool may_overlap = faults.max_down > 1 || victims.all.size() > victims.brokers.size();
  const int64_t percent_aimed = draw_one<int64_t>({0, 30, 60});

  std::vector<Step> steps;
  for (int64_t count = std::min<int64_t>(faults.max, draw_between(1, 2 * faults.max)); count > 0; --count) {
    std::optional<Step> step = draw_fault(draw_one(kinds), scenario, victims);
    if (!step) continue;
    if (!steps.empty() && draw_chance(percent_aimed)) {
      const bool follows_hard = may_overlap && draw_chance(60);
      aim(*step, scenario, victims, follows_hard);
      if (!follows_hard) step->not_before = draw_gap(steps.back(), may_overlap);
    } else if (!steps.empty()) {
      step->after = draw_gap(steps.back(), may_overlap);
    }
    steps.push_back(std::move(*step));
    if (steps.back().verb != Verb{"readdress"} || count == 1) continue;
    steps.push_back(restart_after(steps.back(), faults));
    --count;
  }
  return steps;
}

std::vector<Step> draw_steps(const Scenario& scenario, const std::optional<scenarios::StartUpSpec>& start_up) {
  const Victims victims{scenario};
  const sim::Duration from = start_up ? std::max(start_up->at_least, start_up->at_most) : scenario.faults->from;
  const sim::Duration span = std::max<sim::Duration>(workload_end(scenario) - from, 0s);
  std::vector<Step> steps;
  const bool hits_only_brokers = victims.all.size() == victims.brokers.size();
  if (draw_chance(hits_only_brokers ? 70 : 30)) steps = draw_cascade(scenario, victims);
  if (steps.empty() && start_up && has_service(scenario, victims)) steps = draw_service_faults(scenario, victims, span);
  if (steps.empty()) steps = draw_scattered(scenario, victims);
  for (Step& step : steps) step.optional = step.drawn = true;
  if (steps.empty() || steps.front().after || steps.front().not_before) return steps;
  const sim::Duration wait = sim::millis(draw_between(0, sim::to_millis(span) / 3));
  if (start_up) {
    steps.front().after = std::max<sim::Duration>(wait, 1ms);
  } else {
    steps.front().at = from + wait;
  }
  return steps;
}

Scenario draw_plan(const Scenario& scenario, uint64_t seed) {
  Scenario plan = scenario;
  plan.seed = seed;
  if (!scenario.faults) return plan;
  // The file's own `meanwhile` must not be made to wait.
  if (!plan.start_up && (!plan.programs.empty() || !plan.databases.empty()) && plan.meanwhile.empty())
    plan.start_up = start_up_for(scenario, seed);
  if (plan.start_up) plan.start_up->at_least = std::max(plan.start_up->at_least, scenario.faults->from);
  const uint64_t unstated_start = scenario.real_kafka() != nullptr ? first_of_its_family(seed) : seed;
  generate(plan.start_up ? plan.start_up->seed : unstated_start, tuning_stream, [&] { vary_tuning(plan); });
  generate(seed, fault_stream, [&] {
    std::vector<Step> steps = draw_steps(scenario, plan.start_up);
    std::vector<Step>& list = plan.steps.empty() && !plan.start_up ? plan.steps : plan.meanwhile;
    list.insert(list.end(), steps.begin(), steps.end());
  });
  plan.faults.reset();
  plan.faults_are_drawn = true;
  return plan;
}

}  // namespace

Scenario plan_faults(const Scenario& scenario, uint64_t seed) {
  Scenario plan = draw_plan(scenario, seed);
  if (plan.real_kafka() == nullptr || plan.start_up) return plan;
  // Seeds share no more than the time before any fault, so they draw the faults that they draw on the model.
  plan.start_up = {.seed = first_of_its_family(seed), .at_most = 0s};
  if (scenario.faults && scenario.meanwhile.empty()) plan.start_up->at_least = scenario.faults->from;
  if (std::ranges::any_of(plan.steps, &Step::drawn)) std::swap(plan.steps, plan.meanwhile);
  return plan;
}

}  // namespace klamm::search
