#include "search/edits.h"

#include <algorithm>
#include <tuple>

#include "scenarios/model/in_effect.h"

namespace klamm::search {
namespace {

using scenarios::Scenario;
using scenarios::Step;
using StepList = std::vector<Step> Scenario::*;

constexpr StepList step_lists[] = {&Scenario::meanwhile, &Scenario::steps};
constexpr std::optional<sim::Duration> Step::* step_times[] = {&Step::at, &Step::after, &Step::not_before,
                                                               &Step::lasts};

void require(Step& step) {
  step.optional = false;
  step.within.reset();
}

// Hands its wait on to the next step, so that the later ones stay about where they were.
void remove_in_place(std::vector<Step>& steps, size_t index) {
  const Step removed = steps[index];
  steps.erase(steps.begin() + index);
  if (index == steps.size() || steps[index].at) return;
  Step& next = steps[index];
  std::optional<sim::Duration>& wait = next.when ? next.not_before : next.after;
  const sim::Duration total =
      wait.value_or(0s) + removed.at.value_or(removed.after.value_or(removed.not_before.value_or(0s)));
  if (removed.at && !next.when) {
    next.after.reset();
    next.at = total;
  } else if (total > 0s) {
    wait = total;
  }
}

// Has the next step fire when this one would have.
void pass_turn_on(std::vector<Step>& steps, size_t index) {
  const Step removed = steps[index];
  steps.erase(steps.begin() + index);
  if (index == steps.size()) return;
  Step& next = steps[index];
  std::tie(next.at, next.after, next.when, next.not_before, next.within) =
      std::tie(removed.at, removed.after, removed.when, removed.not_before, removed.within);
}

// 12,345 ms becomes 12,000 ms with two digits.
sim::Duration rounded(sim::Duration duration, int digits) {
  int64_t unit = 1;
  for (int64_t rest = duration.count(); rest >= (digits == 1 ? 10 : 100); rest /= 10) unit *= 10;
  return sim::Duration{duration.count() / unit * unit};
}

template <class Spec>
void add_unsetting(std::vector<Edit>& edits, const Scenario& current, const Scenario& original,
                   std::vector<Spec> Scenario::* specs) {
  for (size_t index = 0; index < (current.*specs).size(); ++index) {
    const Spec& drawn = (current.*specs)[index];
    const Spec& stated = *std::ranges::find(original.*specs, drawn.name, &Spec::name);
    for (const auto& setting : drawn.settings.stated()) {
      if (stated.settings.is_stated(setting.name)) continue;
      edits.emplace_back([=](Scenario& scenario) { (scenario.*specs)[index].settings.unset(setting.name); });
    }
  }
}

void add_unsetting_of_controllers(std::vector<Edit>& edits, const Scenario& current, const Scenario& original) {
  for (size_t index = 0; index < current.clusters.size(); ++index) {
    const scenarios::ClusterSpec& drawn = current.clusters[index];
    if (!drawn.controller_settings) continue;
    for (const auto& setting : drawn.controller_settings->stated()) {
      if (settings_of_controllers(*original.find_cluster(drawn.name)).is_stated(setting.name)) continue;
      edits.emplace_back(
          [=](Scenario& scenario) { scenario.clusters[index].controller_settings->unset(setting.name); });
    }
  }
}

}  // namespace

std::vector<Edit> remove_steps(const Scenario& current, const Scenario& /*original*/) {
  std::vector<Edit> edits;
  for (const StepList list : step_lists) {
    const size_t size = (current.*list).size();
    if (size > 2) edits.emplace_back([=](Scenario& scenario) { (scenario.*list).resize(size / 2); });
    for (size_t index = size; index-- > 0;) {
      edits.emplace_back([=](Scenario& scenario) { remove_in_place(scenario.*list, index); });
      // What a real program has half done lasts so briefly that the moment matters more than the fault before it.
      if (current.executes()) {
        edits.emplace_back([=](Scenario& scenario) { pass_turn_on(scenario.*list, index); });
      } else {
        edits.emplace_back([=](Scenario& scenario) { (scenario.*list).erase((scenario.*list).begin() + index); });
      }
    }
  }
  return edits;
}

std::vector<Edit> shrink_workload(const Scenario& current, const Scenario& /*original*/) {
  std::vector<Edit> edits;
  for (size_t index = 0; index < current.consumers.size(); ++index) {
    edits.emplace_back([=](Scenario& scenario) {
      scenario.consumers.erase(scenario.consumers.begin() + index);
      std::erase_if(scenario.groups, [&](const auto& group) { return !scenario.may_use_group(group.name); });
    });
    edits.emplace_back([=](Scenario& scenario) { scenario.consumers[index].instances = 1; });
  }
  for (size_t index = 0; index < current.producers.size(); ++index) {
    edits.emplace_back([=](Scenario& scenario) { scenario.producers.erase(scenario.producers.begin() + index); });
    for (const int64_t eighths : {1, 4, 6, 7}) {
      edits.emplace_back([=](Scenario& scenario) {
        scenarios::ProducerSpec& producer = scenario.producers[index];
        producer.count = std::max<int64_t>(producer.count * eighths / 8, 1);
        if (!producer.records.empty()) producer.records.resize(producer.count);
      });
    }
  }
  for (size_t index = 0; index < current.topics.size(); ++index) {
    if (current.topics[index].partitions > 1) {
      edits.emplace_back([=](Scenario& scenario) { scenario.topics[index].partitions = 1; });
    }
  }
  for (size_t index = 0; index < current.clusters.size(); ++index) {
    edits.emplace_back([=](Scenario& scenario) { --scenario.clusters[index].brokers; });
    if (!current.clusters[index].combined) {
      edits.emplace_back([=](Scenario& scenario) { scenario.clusters[index].controllers = 1; });
    }
  }
  return edits;
}

std::vector<Edit> restore_tuning(const Scenario& current, const Scenario& original) {
  std::vector<Edit> edits{[network = original.network](Scenario& scenario) { scenario.network = network; }};
  add_unsetting(edits, current, original, &Scenario::clusters);
  add_unsetting_of_controllers(edits, current, original);
  add_unsetting(edits, current, original, &Scenario::producers);
  add_unsetting(edits, current, original, &Scenario::consumers);
  return edits;
}

std::vector<Edit> simplify_steps(const Scenario& current, const Scenario& /*original*/) {
  std::vector<Edit> edits;
  for (const StepList list : step_lists) {
    for (size_t index = 0; index < (current.*list).size(); ++index) {
      const auto edit_step = [&](auto change) {
        edits.emplace_back([=](Scenario& scenario) { change((scenario.*list)[index]); });
      };
      edit_step(require);
      for (const auto time : step_times) {
        const std::optional<sim::Duration> value = (current.*list)[index].*time;
        if (!value) continue;
        // A first fault is kept clear of the start, which `faults.from` may have been set to avoid.
        if (time != &Step::at && *value >= 2s) edit_step([=](Step& step) { step.*time = rounded(*value / 2, 1); });
        for (const int digits : {1, 2}) edit_step([=](Step& step) { step.*time = rounded(*value, digits); });
      }
    }
  }
  return edits;
}

Scenario with_half_the_workload(Scenario scenario, const Scenario& original) {
  const auto halve = [](int64_t& count) { count -= count / 2; };
  for (scenarios::ProducerSpec& producer : scenario.producers) {
    halve(producer.count);
    if (!producer.records.empty()) producer.records.resize(producer.count);
  }
  for (scenarios::ProgramSpec& program : scenario.programs) {
    if (program.input) halve(program.input->count);
  }
  for (scenarios::CallerSpec& caller : scenario.callers) halve(caller.count);
  if (scenario.start_up && scenario.start_up->at_most > 0s && !original.start_up) {
    scenario.start_up->at_least = std::max(scenario.start_up->at_least / 2, original.faults->from);
    scenario.start_up->at_most /= 2;
  }
  return scenario;
}

Scenario without_tuning(Scenario scenario, const Scenario& original) {
  for (const Edit& edit : restore_tuning(scenario, original)) edit(scenario);
  return scenario;
}

Scenario with_plain_steps(Scenario scenario, std::optional<int> digits) {
  for (const StepList list : step_lists) {
    for (Step& step : scenario.*list) {
      require(step);
      for (const auto time : step_times) {
        if (digits && step.*time) step.*time = rounded(*(step.*time), *digits);
      }
    }
  }
  return scenario;
}

Scenario without_faults(Scenario scenario) {
  for (const StepList list : step_lists) {
    std::vector<Step>& steps = scenario.*list;
    for (size_t index = steps.size(); index-- > 0;) {
      if (!steps[index].verb->has(scenarios::VerbRow::no_fault)) remove_in_place(steps, index);
    }
  }
  return scenario;
}

}  // namespace klamm::search
