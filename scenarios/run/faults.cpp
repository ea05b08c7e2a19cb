#include "scenarios/run/faults.h"

#include <algorithm>
#include <set>

#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

std::vector<sim::HostId> ids_of(const world::Hosts& hosts) { return mapped(hosts, &sim::Host::id); }

bool contains(const world::Hosts& hosts, const sim::Host* host) { return std::ranges::count(hosts, host) > 0; }

bool names_a_rack(const Targets& targets) { return std::ranges::count(targets, Target::Kind::rack, &Target::kind) > 0; }

bool has_disk(const sim::Host& host, std::string_view name) {
  return std::ranges::any_of(host.disks(), [&](const auto& disk) { return name.empty() || disk->name() == name; });
}

}  // namespace

world::Hosts Faults::resolve(const Targets& targets) {
  for (const Target& target : targets) {
    if (topology_.resolve({target}).empty())
      throw StepFailure{fmt::format("'{}' matches no host just then", target.text())};
  }
  return topology_.resolve(targets);
}

world::Hosts Faults::apply(const Step& step, const std::function<void(const std::string& cause)>& on_refusal) {
  const bool takes_latecomers = topology_.serve_hooks() != nullptr && step.lasts && acts_on_network(step.verb);
  world::Hosts hosts = takes_latecomers && step.optional ? topology_.resolve(step.targets) : resolve(step.targets);
  if (const ServeHooks* hooks = topology_.serve_hooks(); hooks != nullptr && !acts_on_network(step.verb)) {
    const size_t real = std::erase_if(hosts, [&](const sim::Host* host) { return hooks->is_client(*host); });
    if (real > 0 && hosts.empty()) throw StepFailure{"it matches only real clients, whose processes are not Klamm's"};
  }
  bool by_rack = names_a_rack(step.targets);
  if (const auto* disk = std::get_if<DiskFault>(&step.arguments); disk != nullptr && by_rack) {
    // Only brokers have segments.
    const bool needs_log = step.verb == Verb{"corrupt"};
    std::erase_if(hosts, [&](const sim::Host* host) {
      return !has_disk(*host, disk->dir) || (needs_log && !topology_.cluster_of_broker(*host));
    });
  }
  world::Hosts others;
  if (step.verb->has(VerbRow::in_turn)) {
    others.assign(hosts.begin() + 1, hosts.end());
    hosts.resize(1);
  }
  world::Hosts impaired = hosts;
  if (const auto* spec = std::get_if<Intercept>(&step.arguments)) {
    const Targets& targets = spec->from.empty() ? spec->to : spec->from;
    impaired = resolve(targets);
    by_rack = names_a_rack(targets);
  }
  if (!within_limit(impaired, step.max_down, by_rack)) return {};

  if (const auto* other = std::get_if<OtherSide>(&step.arguments)) others = resolve(other->targets);
  std::erase_if(others, [&](const sim::Host* host) { return contains(hosts, host); });
  const bool hits = step.verb->has(VerbRow::needs_process) ? std::ranges::any_of(hosts, &sim::Host::running)
                                                           : step.targets.empty() || !hosts.empty();
  std::vector<world::Action> undoings;
  if (step.targets.empty()) undoings.push_back(perform(step, nullptr, {}, on_refusal));
  for (sim::Host* host : hosts) undoings.push_back(perform(step, host, others, on_refusal));
  if (hits) played_.push_back(&step);
  if (!step.lasts) return hosts;

  if (takes_latecomers) lasting_.push_back({&step, simulation_.world().now() + *step.lasts, hosts, others});
  for (const sim::Host* host : impaired) ++faults_to_undo_[host->id()];
  simulation_.agenda().at(simulation_.world().now() + *step.lasts, [this, impaired, undoings] {
    for (const sim::Host* host : impaired) --faults_to_undo_[host->id()];
    for (const world::Action& undo : undoings) undo();
  });
  return hosts;
}

void Faults::meet(sim::Host& client) {
  std::erase_if(lasting_, [this](const Lasting& fault) { return fault.end <= simulation_.world().now(); });
  const auto names_it = [&](const Targets& targets) { return contains(topology_.resolve(targets), &client); };
  for (auto& [step, end, hosts, other_side] : lasting_) {
    if (contains(hosts, &client) || contains(other_side, &client)) continue;
    const auto* other = std::get_if<OtherSide>(&step->arguments);
    if (const auto* spec = std::get_if<Intercept>(&step->arguments)) {
      for (const auto& [armed_by, interception] : interceptions_) {
        if (armed_by == step && names_it(spec->from)) interception->from.push_back(client.id());
      }
    } else if (names_it(step->targets)) {
      if (hosts.empty()) played_.push_back(step);
      hosts.push_back(&client);
      simulation_.agenda().at(end, perform(*step, &client, other_side));
    } else if (other != nullptr && names_it(other->targets)) {
      other_side.push_back(&client);
      for (sim::Host* host : hosts) simulation_.agenda().at(end, perform(*step, host, {&client}));
    }
  }
}

bool Faults::within_limit(const world::Hosts& hosts, std::optional<int32_t> max_down, bool by_rack) {
  if (!max_down) return true;
  const auto is_down = [&](const sim::Host* broker) {
    return contains(hosts, broker) || faults_to_undo_[broker->id()] > 0 || broker->paused() ||
           broker->stop_requested() || !simulation_.history().broker_is_in_sync(broker->id());
  };
  return std::ranges::all_of(hosts, [&](const sim::Host* host) {
    const world::Cluster* cluster = topology_.cluster_of_broker(*host);
    if (!cluster) return true;
    if (!by_rack) return std::ranges::count_if(cluster->brokers(), is_down) <= *max_down;
    std::set<std::string> racks;
    for (const sim::Host* broker : cluster->brokers()) {
      if (is_down(broker)) racks.insert(cluster->rack_of(*broker));
    }
    return std::ssize(racks) <= *max_down;
  });
}

world::Action Faults::perform(const Step& step, sim::Host* host, world::Hosts others,
                              std::function<void(const std::string& cause)> on_refusal) {
  const StepContext context{*this, topology_, simulation_, step, host, std::move(others), std::move(on_refusal)};
  step.verb->perform(context);
  return [context] { context.step.verb->undo(context); };
}

void Faults::set_under_way(const Step& step, bool is_so) {
  std::erase(under_way_, &step);
  if (is_so) under_way_.push_back(&step);
}

void Faults::arm_interception(const Step& step) {
  const auto& spec = std::get<Intercept>(step.arguments);
  world::Interception& armed =
      simulation_.interceptor().arm({spec, ids_of(resolve(spec.from)), ids_of(resolve(spec.to))});
  interceptions_.emplace_back(&step, &armed);
}

void Faults::disarm_interception(const Step& step) {
  for (const auto& [armed_by, interception] : interceptions_) {
    if (armed_by == &step) interception->armed = false;
  }
}

std::vector<const Step*> Faults::idle_interceptions() const {
  std::vector<const Step*> steps;
  for (const auto& [step, interception] : interceptions_) {
    if (interception->hits == 0) steps.push_back(step);
  }
  return steps;
}

void Faults::report(RunResult& result) const {
  const std::vector<const Step*> idle = idle_interceptions();
  result.faults_played.clear();
  if (topology_.scenario().faults_are_drawn) result.drawn_faults_played = 0;
  for (const Step* step : played_) {
    if (step->verb->has(VerbRow::no_fault) || std::ranges::count(idle, step) > 0) continue;
    ++result.faults_played[std::string{step->verb->name}];
    if (step->drawn) result.drawn_faults_played = result.drawn_faults_played.value_or(0) + 1;
  }
}

}  // namespace klamm::scenarios
