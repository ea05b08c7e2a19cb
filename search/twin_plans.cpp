#include "search/twin_plans.h"

#include <algorithm>

#include "protocol/settings/definitions.h"
#include "search/plan.h"

namespace klamm::search {
namespace {

using scenarios::Scenario;
using scenarios::Step;
using scenarios::Target;

std::vector<Step*> all_steps_of(Scenario& scenario) {
  std::vector<Step*> all;
  for (std::vector<Step>* steps : {&scenario.steps, &scenario.meanwhile}) {
    for (Step& step : *steps) all.push_back(&step);
  }
  return all;
}

void replace_target(Step& step, const Target& from, const Target& to) {
  std::ranges::replace(step.targets, from, to);
  if (auto* other = std::get_if<scenarios::OtherSide>(&step.arguments)) std::ranges::replace(other->targets, from, to);
  if (auto* intercept = std::get_if<scenarios::Intercept>(&step.arguments)) {
    std::ranges::replace(intercept->from, from, to);
    std::ranges::replace(intercept->to, from, to);
  }
}

void rename_host(Scenario& scenario, const std::string& from, const std::string& to) {
  const auto rename = [&](std::string& name) {
    if (name == from) name = to;
  };
  for (Step* step : all_steps_of(scenario)) {
    replace_target(*step, {Target::Kind::host, from}, {Target::Kind::host, to});
    if (step->when) rename(step->when->quantity.scope);
  }
  if (scenario.faults)
    std::ranges::replace(scenario.faults->targets, Target{Target::Kind::host, from}, Target{Target::Kind::host, to});
  for (scenarios::Expectation& expectation : scenario.expect) rename(expectation.quantity.scope);
}

// In the model, one controller stands for ZooKeeper.
Scenario with_brokers(Scenario scenario, const std::optional<scenarios::RealKafka>& real) {
  for (scenarios::ClusterSpec& cluster : scenario.clusters) {
    const std::string before = cluster.controller_host(1);
    cluster.real = real;
    rename_host(scenario, before, cluster.controller_host(1));
    // What was drawn for that stand-in must not go to the broker that is the controller.
    for (Step* step : all_steps_of(scenario)) {
      if (step->drawn && cluster.has_real_zookeeper())
        replace_target(*step, {Target::Kind::controller, cluster.name},
                       {Target::Kind::host, cluster.controller_host(1)});
    }
  }
  return scenario;
}

// The model's brokers would refuse them.
Scenario without_other_settings(Scenario scenario) {
  for (scenarios::ClusterSpec& cluster : scenario.clusters) {
    // Those of another release are for an upgrade.
    const auto is_unmodelled = [](const auto& other) {
      return protocol::find_definition(protocol::Scope::broker, other.first) == nullptr;
    };
    std::erase_if(cluster.other_settings, is_unmodelled);
    std::erase_if(cluster.other_controller_settings, is_unmodelled);
  }
  for (scenarios::TopicSpec& topic : scenario.topics) topic.other_settings.clear();
  for (Step* step : all_steps_of(scenario)) {
    if (auto* topic = std::get_if<scenarios::TopicSpec>(&step->arguments)) topic->other_settings.clear();
    if (auto* change = std::get_if<scenarios::AlterConfig>(&step->arguments)) {
      change->other_settings.clear();
      std::erase_if(change->unset,
                    [&](const std::string& name) { return protocol::is_unmodelled(change->settings.scope(), name); });
    }
  }
  return scenario;
}

}  // namespace

TwinPlans plan_twins(const Scenario& scenario, uint64_t seed) {
  const Scenario plan = plan_faults(with_brokers(scenario, std::nullopt), seed);
  return {without_other_settings(plan), plan_faults(with_brokers(plan, *scenario.real_kafka()), seed)};
}

}  // namespace klamm::search
