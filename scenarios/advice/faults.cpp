// What the run's faults ask of a cure, and the cures that change its steps.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "scenarios/advice/cures.h"
#include "sim/text/figures.h"

namespace klamm::scenarios {
namespace {

using check::FaultKind;

// For a broker to register and rejoin its ISRs, and for a client's backoff to end.
constexpr sim::Duration recovery_time = 30s;

// Without `until`, the faults that no step ends are healed only once the producers are done.
bool ends_with_run(const AdviceBuilder& advice, const check::Fault& fault) {
  if (fault.until == check::never) return true;
  const auto lacks_end = [](const Step& step) {
    return step.verb->undo != nullptr && step.verb != Verb{"intercept"} && !step.lasts;
  };
  if (advice.scenario.until || !advice.scenario.any_step(lacks_end)) return false;
  const auto ran_on = [&](const Postmortem::Producer& producer) {
    return advice.scenario.find_producer(producer.client) != nullptr &&
           (producer.ending == check::none || advice.run.faults[producer.ending].from > fault.until);
  };
  return std::ranges::none_of(advice.run.producers, ran_on);
}

// Requests that an `intercept` holds up leave no fault in the history.
sim::Duration time_intercepted(const Scenario& scenario) {
  sim::Duration total{};
  for (const std::vector<Step>* steps : {&scenario.steps, &scenario.meanwhile}) {
    for (const Step& step : *steps) {
      const auto* intercept = std::get_if<Intercept>(&step.arguments);
      if (intercept == nullptr) continue;
      const sim::Duration each = intercept->action == Intercept::Action::error ? 1s : intercept->delay + recovery_time;
      total += step.lasts.value_or(each * std::min<int64_t>(intercept->times.value_or(1), 100));
    }
  }
  return total;
}

bool hits(const Step& step, const std::string& host, const std::string& client) {
  return std::ranges::any_of(step.targets, [&](const Target& target) {
    return target.kind == Target::Kind::clients || target.kind == Target::Kind::all ||
           (target.kind == Target::Kind::host && target.name == host) ||
           (target.kind == Target::Kind::client && target.name == client);
  });
}

// `step` takes the turn of `old`, which then follows at once.
void take_turn(Step& step, Step& old) {
  step.at = std::exchange(old.at, {});
  step.after = std::exchange(old.after, {});
  step.when = std::exchange(old.when, {});
  step.not_before = std::exchange(old.not_before, {});
  step.within = std::exchange(old.within, {});
}

// The step after it keeps its time.
void remove_step(std::vector<Step>& steps, size_t index) {
  Step& gone = steps[index];
  if (index + 1 < steps.size() && !steps[index + 1].at && !steps[index + 1].when) {
    Step& next = steps[index + 1];
    const sim::Duration delay = next.after.value_or(0s);
    take_turn(next, gone);
    if (next.at) *next.at += delay;
    if (!next.at && !next.when) next.after = next.after.value_or(0s) + delay;
  }
  steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(index));
}

}  // namespace

std::optional<sim::Duration> time_to_outlast(const AdviceBuilder& advice, sim::Instant from, sim::Instant to,
                                             sim::HostId client) {
  const Postmortem& run = advice.run;
  const auto never_lets_up = [](const Step& step) {
    const auto* intercept = std::get_if<Intercept>(&step.arguments);
    return intercept != nullptr && !intercept->times && !step.lasts;
  };
  if (!advice.scenario.until && advice.scenario.any_step(never_lets_up)) return std::nullopt;
  sim::Instant end = std::min(to, run.now);
  for (const check::Fault& fault : run.faults) {
    const bool is_own_end = fault.host == client && check::is_process(fault.kind) && fault.kind != FaultKind::paused;
    const bool concerns = fault.host == client || run.host(fault.host).client.empty();
    if (!concerns || is_own_end || fault.kind == FaultKind::finished || fault.kind == FaultKind::drops_idle) continue;
    if (fault.from > end + recovery_time || fault.until < from) continue;
    if (!ends_with_run(advice, fault)) {
      end = std::max(end, fault.until);
      continue;
    }
    // The cluster may have learned to do without that host.
    const bool is_replaceable = fault.host != client && fault.kind != FaultKind::blocked && to - from < recovery_time;
    if (!is_replaceable && !run.got_through(client, std::max(from, fault.from), fault.until)) return std::nullopt;
  }
  return end - from + time_intercepted(advice.scenario) + 2 * recovery_time;
}

int64_t replicas_hit(const AdviceBuilder& advice, const Postmortem::Partition& partition, sim::Instant from,
                     sim::Instant to, bool (*counts)(FaultKind)) {
  std::set<sim::HostId> hosts;
  for (const check::Fault& fault : advice.run.faults) {
    if (fault.from <= to && fault.until >= from && counts(fault.kind) &&
        std::ranges::count(partition.replicas, fault.host) > 0)
      hosts.insert(fault.host);
  }
  return std::ssize(hosts);
}

bool aims_at(const Scenario& scenario, std::initializer_list<Verb> verbs, std::initializer_list<Target::Kind> kinds) {
  return scenario.any_step([&](const Step& step) {
    const auto is_meant = [&](const Target& target) { return std::ranges::count(kinds, target.kind) > 0; };
    return (verbs.size() == 0 || std::ranges::count(verbs, step.verb) > 0) &&
           std::ranges::any_of(step.targets, is_meant);
  });
}

sim::Duration greatest_age(const AdviceBuilder& advice) {
  sim::Duration age = advice.run.now - advice.run.origin;
  for (const check::Fault& fault : advice.run.faults) {
    if (fault.kind == FaultKind::clock_skewed) age += sim::millis(std::abs(fault.amount));
  }
  return age;
}

int64_t round_millis(sim::Duration span) {
  const sim::Duration unit = span > 12h ? 24h : span > 30min ? 1h : span > 30s ? 1min : sim::Duration{1s};
  return sim::to_millis((span + unit - 1us) / unit * unit);
}

void separate_faults(AdviceBuilder& advice, const check::Fault& first, const check::Fault& second) {
  const std::string first_host = advice.run.host(first.host).name;
  const std::string second_host = advice.run.host(second.host).name;
  const sim::Instant origin = advice.run.origin;
  if (first.until == check::never) return;
  const sim::Duration delay = std::chrono::ceil<std::chrono::seconds>(first.until + recovery_time - second.from);
  for (std::vector<Step>& steps : advice.step_lists()) {
    bool first_ends_by_itself = false;
    sim::Duration time{};
    for (auto step = steps.begin(); step != steps.end(); ++step) {
      time = step->at.value_or(time + step->after.value_or(0s));
      const bool is_second = hits(*step, second_host, "") || origin + time == second.from;
      const bool is_first = hits(*step, first_host, "") || origin + time == first.from;
      if (!first_ends_by_itself || !is_second || step->when || step->verb->undo == nullptr || delay <= 0s) {
        first_ends_by_itself |= is_first && step->lasts;
        continue;
      }
      if (!step->at) step->after = step->after.value_or(0s) + delay;
      for (auto later = step; later != steps.end(); ++later) {
        if (later->at) *later->at += delay;
      }
      return advice.describe(fmt::format("wait until {} is back in the ISR before taking {} away: {} later", first_host,
                                         second_host, span_text(delay)));
    }
  }
}

void start_again(AdviceBuilder& advice, const Configurable& client, check::FaultId ending) {
  if (client.is_real() && advice.scenario.find_program(client.name) == nullptr)
    return advice.tell(fmt::format("start {} again", client.name));
  if (ending == check::none) {
    if (client.spec != nullptr && client.spec->start != 0s) advice.have(client, "run from the start", {"start"}, "0");
    return;
  }
  const std::string host = advice.run.host(advice.run.faults[ending].host).name;
  bool changed = false;
  for (Step& step : advice.steps()) {
    const bool ends_it = step.verb == Verb{"stop"} || step.verb == Verb{"kill"} || step.verb == Verb{"power_off"} ||
                         step.verb == Verb{"wipe"};
    if (!ends_it || step.lasts || !hits(step, host, client.name)) continue;
    step.lasts = 1s;
    changed = true;
  }
  if (changed) advice.describe(fmt::format("start {} again (`for: 1s`)", client.name));
}

void stop_around_deletion(AdviceBuilder& advice, Configurable& consumer, const std::string& topic) {
  const std::string words = fmt::format(
      "stop {} before {} is deleted and start it once the new one is there, so that "
      "it keeps no position in the old one",
      consumer.name, topic);
  if (consumer.is_real()) advice.tell(words);
  const Targets its_hosts{{.kind = Target::Kind::client, .name = consumer.name}};
  bool changed = false;
  for (std::vector<Step>& steps : advice.step_lists()) {
    for (auto step = steps.begin(); step != steps.end() && !consumer.is_real(); ++step) {
      if (step->verb != Verb{"delete_topic"} || std::get<OfTopic>(step->arguments).topic != topic) continue;
      Step stop{.verb = Verb{"stop"}, .targets = its_hosts};
      take_turn(stop, *step);
      step = steps.insert(step, stop) + 1;
      const auto creation = std::find_if(step, steps.end(), [&](const Step& later) {
        return later.verb == Verb{"create_topic"} && std::get<TopicSpec>(later.arguments).name == topic;
      });
      const Step start{.after = 1s, .verb = Verb{"start"}, .targets = its_hosts};
      step = steps.insert((creation == steps.end() ? step : creation) + 1, start);
      changed = true;
    }
  }
  if (changed) advice.describe(words);
  if (!advice.empty()) advice.set(consumer, "auto.offset.reset", "earliest");
}

void start_with_all_partitions(AdviceBuilder& advice, const Postmortem::Partition& partition) {
  const std::string& topic = partition.topic;
  int32_t most = 0;
  for (std::vector<Step>& steps : advice.step_lists()) {
    for (size_t index = steps.size(); index-- > 0;) {
      const auto* growth = std::get_if<AddPartitions>(&steps[index].arguments);
      if (growth == nullptr || growth->topic != topic) continue;
      most = std::max(most, growth->to);
      remove_step(steps, index);
    }
  }
  if (most == 0) return;
  add_partitions(advice, partition.topic, most);
  if (!advice.empty()) advice.describe("add none later");
}

}  // namespace klamm::scenarios
