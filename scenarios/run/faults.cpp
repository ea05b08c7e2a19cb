#include "scenarios/run/faults.h"

#include <algorithm>

#include "scenarios/model/real_targets.h"
#include "sim/disk.h"

namespace klamm::scenarios {
namespace {

std::vector<sim::HostId> ids_of(const world::Hosts& hosts) {
  std::vector<sim::HostId> ids;
  for (const sim::Host* host : hosts) ids.push_back(host->id());
  return ids;
}

bool contains(const world::Hosts& hosts, const sim::Host* host) {
  return std::find(hosts.begin(), hosts.end(), host) != hosts.end();
}

// The rest end a fault, or change nothing that exists.
bool is_fault(Verb verb) {
  return verb != Verb::heal && verb != Verb::start && verb != Verb::resume && verb != Verb::create_topic &&
         verb != Verb::list_offsets;
}

bool has_something_to_hit(Verb verb, const world::Hosts& hosts) {
  const bool needs_process = verb == Verb::stop || verb == Verb::kill || verb == Verb::pause;
  return !needs_process || std::ranges::any_of(hosts, &sim::Host::running);
}

}  // namespace

world::Hosts Faults::resolve(const Targets& targets) {
  for (const Target& target : targets) {
    if (stage_.resolve({target}).empty())
      throw StepFailure{fmt::format("'{}' matches no host just then", target.text())};
  }
  return stage_.resolve(targets);
}

world::Hosts Faults::apply(const Step& step) {
  const bool takes_latecomers = stage_.outside() != nullptr && step.lasts && acts_on_network(step.verb);
  world::Hosts hosts = takes_latecomers && step.optional ? stage_.resolve(step.targets) : resolve(step.targets);
  if (const Outside* outside = stage_.outside(); outside != nullptr && !acts_on_network(step.verb)) {
    const size_t real = std::erase_if(hosts, [&](const sim::Host* host) { return outside->is_client(*host); });
    if (real > 0 && hosts.empty()) throw StepFailure{"it matches only real clients, whose processes are not Klamm's"};
  }
  if (step.verb == Verb::rolling_restart) {
    if (!hosts.empty() && (!step.max_down || within_limit({hosts.front()}, *step.max_down))) count_as_played(step);
    restart_in_turn(hosts, step.max_down);
    return hosts;
  }
  world::Hosts impaired = hosts;
  if (const auto* spec = std::get_if<Intercept>(&step.arguments))
    impaired = resolve(spec->from.empty() ? spec->to : spec->from);
  if (step.max_down && !within_limit(impaired, *step.max_down)) return {};

  world::Hosts other_side;
  if (const auto* other = std::get_if<OtherSide>(&step.arguments)) other_side = resolve(other->targets);
  std::erase_if(other_side, [&](const sim::Host* host) { return contains(hosts, host); });
  const bool hits = has_something_to_hit(step.verb, hosts) && (step.targets.empty() || !hosts.empty());
  std::vector<world::Action> undoings;
  if (step.verb == Verb::intercept) undoings.push_back(intercept(step));
  for (sim::Host* host : hosts) undoings.push_back(apply_to(*host, step, other_side));
  if (hits) count_as_played(step);
  if (!step.lasts) return hosts;

  if (takes_latecomers) lasting_.push_back({&step, simulation_.world().now() + *step.lasts, hosts, other_side});
  for (const sim::Host* host : impaired) ++faults_to_undo_[host->id()];
  simulation_.agenda().at(simulation_.world().now() + *step.lasts, [this, impaired, undoings] {
    for (const sim::Host* host : impaired) --faults_to_undo_[host->id()];
    for (const world::Action& undo : undoings) undo();
  });
  return hosts;
}

void Faults::meet(sim::Host& client) {
  std::erase_if(lasting_, [this](const Lasting& fault) { return fault.end <= simulation_.world().now(); });
  const auto names_it = [&](const Targets& targets) { return contains(stage_.resolve(targets), &client); };
  for (auto& [step, end, hosts, other_side] : lasting_) {
    if (contains(hosts, &client) || contains(other_side, &client)) continue;
    const auto* other = std::get_if<OtherSide>(&step->arguments);
    if (const auto* spec = std::get_if<Intercept>(&step->arguments)) {
      for (const auto& [armed_by, interception] : interceptions_) {
        if (armed_by == step && names_it(spec->from)) interception->from.push_back(client.id());
      }
    } else if (names_it(step->targets)) {
      if (hosts.empty()) count_as_played(*step);
      hosts.push_back(&client);
      simulation_.agenda().at(end, apply_to(client, *step, other_side));
    } else if (other != nullptr && names_it(other->targets)) {
      other_side.push_back(&client);
      for (sim::Host* host : hosts) simulation_.agenda().at(end, apply_to(*host, *step, {&client}));
    }
  }
}

bool Faults::within_limit(const world::Hosts& hosts, int32_t max_down) {
  const auto is_down = [&](const sim::Host* broker) {
    return contains(hosts, broker) || faults_to_undo_[broker->id()] > 0 || broker->paused() ||
           broker->stop_requested() || !simulation_.history().broker_is_in_sync(broker->id());
  };
  return std::all_of(hosts.begin(), hosts.end(), [&](const sim::Host* host) {
    const world::Cluster* cluster = stage_.cluster_of_broker(*host);
    return !cluster || std::count_if(cluster->brokers().begin(), cluster->brokers().end(), is_down) <= max_down;
  });
}

world::Action Faults::apply_to(sim::Host& host, const Step& step, const world::Hosts& other_side) {
  sim::Network& network = simulation_.world().network();
  const sim::HostId id = host.id();
  const auto ending = [&network, id](sim::NetworkFault fault) {
    return [&network, id, fault] { network.undo(fault, id); };
  };
  // An application that had already finished has nothing to come back to.
  const auto restarting = [this, &host, was_up = host.running() || stage_.cluster_of_broker(host)] {
    if (was_up) simulation_.restart(host);
  };
  switch (step.verb) {
    case Verb::isolate: network.isolate(id); return ending(sim::NetworkFault::isolate);
    case Verb::reject: network.reject(id); return ending(sim::NetworkFault::reject);
    case Verb::slow: {
      const auto& link = std::get<SlowLink>(step.arguments);
      network.slow(id, {link.latency, link.jitter, link.loss, link.bandwidth.value_or(0)});
      return ending(sim::NetworkFault::slow);
    }
    case Verb::partition:
    case Verb::block: {
      std::vector<std::pair<sim::HostId, sim::HostId>> paths;
      for (const sim::Host* other : other_side) {
        paths.emplace_back(id, other->id());
        if (step.verb == Verb::partition) paths.emplace_back(other->id(), id);
      }
      for (const auto& [from, to] : paths) network.block(from, to);
      return [&network, paths] {
        for (const auto& [from, to] : paths) network.undo(sim::NetworkFault::block, from, to);
      };
    }
    case Verb::heal: network.heal(id); break;
    case Verb::stop: host.request_stop(); return restarting;
    case Verb::kill: host.kill(); return restarting;
    case Verb::power_off: host.power_off(); return restarting;
    case Verb::start: simulation_.restart(host); break;
    case Verb::pause: host.pause(); return [&host] { host.resume(); };
    case Verb::resume: host.resume(); break;
    case Verb::skew_clock: {
      const sim::Duration by = std::get<Span>(step.arguments).length;
      host.skew_clock(by);
      return [&host, by] { host.skew_clock(-by); };
    }
    case Verb::wipe:
      // No process outlives the loss of its files.
      host.kill();
      apply_to_disks(host, step);
      return restarting;
    default: return apply_to_disks(host, step);
  }
  return [] {};
}

world::Action Faults::apply_to_disks(sim::Host& host, const Step& step) {
  const auto& fault = std::get<DiskFault>(step.arguments);
  const std::string prefix = fault.partition ? std::string{without_cluster(fault.partition->text())} + "/" : "";
  bool hit = false;
  for (const auto& disk : host.disks()) {
    if (!fault.dir.empty() && disk->name() != fault.dir) continue;
    switch (step.verb) {
      case Verb::wipe: disk->wipe(); break;
      case Verb::fill_disk: disk->fill(); break;
      case Verb::fail_disk: disk->fail(); break;
      case Verb::slow_disk: disk->slow(fault.latency); break;
      default:
        if (hit || !disk->corrupt(prefix, ".log")) continue;
    }
    hit = true;
  }
  if (!hit) throw StepFailure{fmt::format("{} has no such disk or log just then", host.name())};
  return [this, &host, directory = fault.dir, was_up = host.running(), process = host.incarnation()] {
    simulation_.repair_disks(host, directory);
    // One that was started meanwhile has met the fault too.
    if (was_up || host.incarnation() != process) simulation_.restart(host);
  };
}

world::Action Faults::intercept(const Step& step) {
  const auto& spec = std::get<Intercept>(step.arguments);
  world::Interception& armed = simulation_.interceptor().arm(
      {spec.api, ids_of(resolve(spec.from)), ids_of(resolve(spec.to)), spec.nth, spec.times,
       static_cast<world::Interception::Action>(spec.action), spec.delay, spec.error});
  interceptions_.emplace_back(&step, &armed);
  return [&armed] { armed.armed = false; };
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
  if (stage_.scenario().faults_are_drawn) result.drawn_faults_played = 0;
  for (const Step* step : played_) {
    if (!is_fault(step->verb) || std::ranges::count(idle, step) > 0) continue;
    ++result.faults_played[std::string{verb_name(step->verb)}];
    if (step->drawn) result.drawn_faults_played = result.drawn_faults_played.value_or(0) + 1;
  }
}

void Faults::restart_in_turn(world::Hosts hosts, std::optional<int32_t> max_down) {
  if (hosts.empty() || (max_down && !within_limit({hosts.front()}, *max_down))) return;
  sim::Host& host = *hosts.front();
  hosts.erase(hosts.begin());
  const uint32_t stopped = host.incarnation();
  const bool is_member = simulation_.history().shares_in_rebalances(host.id());
  host.request_stop();
  simulation_.restart(host);

  const world::Cluster* cluster = stage_.cluster_of_broker(host);
  const sim::Name group = is_member ? stage_.group_of(host.name()) : sim::Name::none;
  const auto is_back = [this, &host, stopped, cluster, group] {
    const check::History& history = simulation_.history();
    if (host.incarnation() == stopped) return false;
    if (cluster) return history.broker_is_in_sync(host.id());
    if (group != sim::Name::none) return !host.running() || history.group_is_stable(group);
    return std::all_of(simulation_.clusters().begin(), simulation_.clusters().end(),
                       [](const world::Cluster& each) { return each.active_controller() != nullptr; });
  };
  simulation_.agenda().when(world::once_per_event(simulation_.world(), is_back),
                            [this, hosts, max_down] { restart_in_turn(hosts, max_down); });
}

}  // namespace klamm::scenarios
