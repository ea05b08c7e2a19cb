#include "search/cascade.h"

#include <algorithm>

#include "search/draw.h"
#include "search/fault_steps.h"

namespace klamm::search {
namespace {

using scenarios::Scenario;
using scenarios::Step;
using scenarios::Target;
using scenarios::Verb;

std::vector<Verb> allowed_among(std::initializer_list<std::string_view> names, const std::vector<Verb>& allowed) {
  std::vector<Verb> verbs(names.begin(), names.end());
  std::erase_if(verbs, [&](Verb verb) { return std::ranges::count(allowed, verb) == 0; });
  return verbs;
}

// With only the partition, and the brokers of its cluster that are named or have that role for it.
Victims narrowed(Victims victims, const PlannedPartition& partition, std::initializer_list<Target::Kind> roles) {
  std::erase_if(victims.brokers, [&](const Victim& victim) {
    const Target& target = victim.target;
    if (std::count(roles.begin(), roles.end(), target.kind) == 0) return true;
    return target.kind == Target::Kind::host ? victim.cluster->name != scenarios::cluster_of(partition.name.topic)
                                             : target.partition != partition.name;
  });
  victims.all = victims.brokers;
  victims.partitions = {partition};
  return victims;
}

class Cascade {
 public:
  Cascade(const Scenario& scenario, const Victims& victims, const PlannedPartition& partition)
      : scenario_(scenario),
        topic_(partition.name.topic),
        leader_(narrowed(victims, partition, {Target::Kind::leader})),
        replicas_(narrowed(victims, partition, {Target::Kind::host, Target::Kind::follower, Target::Kind::leader})) {
    // One of them suffers more than its share, so that it is hit again while it recovers.
    replicas_.brokers.insert(replicas_.brokers.end(), 3, draw_one(replicas_.all));
    replicas_.all = replicas_.brokers;
  }

  std::vector<Step> draw() {
    const std::vector<Verb>& kinds = scenario_.faults->kinds;
    const std::vector<Verb> cuts = allowed_among({"partition", "partition", "block", "slow"}, kinds);
    const std::vector<Verb> ends = allowed_among({"stop", "stop", "stop", "stop", "kill", "power_off", "wipe"}, kinds);
    if (ends.empty()) return {};
    // One kind recurs in every round, so that it meets the state both before and after each change of leader.
    const Verb recurring = draw_one(kinds);
    for (int64_t rounds = draw_between(1, 3); rounds > 0; --rounds) {
      if (!cuts.empty() && draw_chance(80)) add(draw_one(cuts), replicas_);
      while (draw_chance(30)) add(draw_one(kinds), replicas_);
      if (draw_chance(70)) add(recurring, replicas_);
      add(draw_one(ends), leader_);
    }
    if (draw_chance(70)) add(recurring, replicas_);
    steps_.resize(std::min<size_t>(steps_.size(), scenario_.faults->max));
    return std::move(steps_);
  }

 private:
  void add(Verb verb, const Victims& victims) {
    std::optional<Step> step = draw_fault(verb, scenario_, victims);
    if (!step) return;
    if (step->lasts) step->lasts = draw_chance(75) ? draw_duration(4s, 16s) : draw_duration(250ms, 4s);
    if (!steps_.empty()) pace(*step);
    steps_.push_back(std::move(*step));
  }

  void pace(Step& step) const {
    if (draw_chance(60)) {
      step.after = draw_chance(25) ? draw_duration(1ms, 16ms) : draw_duration(125ms, 4s);
      return;
    }
    const auto moment = draw_one<std::string>({"append", "high watermark", "high watermark", "partition change"});
    step.when = {.kind = scenarios::Condition::Kind::moment, .quantity = {topic_, moment}};
    step.within = 10s;
  }

  const Scenario& scenario_;
  std::string topic_;
  Victims leader_;
  Victims replicas_;
  std::vector<Step> steps_;
};

}  // namespace

std::vector<Step> draw_cascade(const Scenario& scenario, const Victims& victims) {
  if (scenario.faults->max_down < 2 || !victims.any_broker || victims.partitions.empty()) return {};
  return Cascade{scenario, victims, draw_one(victims.partitions)}.draw();
}

}  // namespace klamm::search
