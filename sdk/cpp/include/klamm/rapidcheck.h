// RapidCheck generators and state commands for faults and settings.
#pragma once

#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <algorithm>

#include "klamm/klamm.h"

namespace klamm {

// Draws from any generator inside a KLAMM_TEST, by the seed. If the test then fails, the value is shrunk and printed.
// In RapidCheck's own properties, write `*generator` as usual.
template <class Value>
Value draw(World& world, const rc::Gen<Value>& generator) {
  const World::Draw how = world.begin_draw();
  rc::Shrinkable<Value> shrinkable = generator(rc::Random{how.seed}, rc::kNominalSize);
  bool path_exists = true;
  for (const size_t index : how.shrink_path) {
    rc::Maybe<rc::Shrinkable<Value>> simpler = rc::seq::at(shrinkable.shrinks(), index);
    path_exists = static_cast<bool>(simpler);
    if (!path_exists) break;
    shrinkable = std::move(*simpler);
  }
  Value value = shrinkable.value();
  world.end_draw(rc::toString(value), path_exists);
  return value;
}

namespace gen {

// It does not shrink: one seed is no simpler than another.
inline rc::Gen<uint64_t> seed() {
  return [](rc::Random random, int /*size*/) { return rc::shrinkable::just(uint64_t{random.next()}); };
}

// For World::play.
inline rc::Gen<Plan> faults(World& world, const FaultOptions& options = {}) {
  return [planner = Planner{world, options}](rc::Random random, int /*size*/) {
    return rc::shrinkable::shrinkRecur(planner(random.next()),
                                       [](const Plan& plan) { return rc::seq::fromContainer(plan.shrinks()); });
  };
}

// As `random_settings`. It shrinks toward what is stated.
inline rc::Gen<Config> settings(Role role, const Config& stated = {}) {
  const auto without_one = [stated](const Config& config) {
    std::vector<Config> simpler;
    for (const auto& [name, value] : config) {
      if (!stated.contains(name)) simpler.emplace_back(config).erase(name);
    }
    return rc::seq::fromContainer(std::move(simpler));
  };
  return [=](rc::Random random, int /*size*/) {
    return rc::shrinkable::shrinkRecur(random_settings(role, random.next(), stated), without_one);
  };
}

}  // namespace gen

// Commands for rc::state. To mix them with your own, derive your model from FaultModel, and your system under test
// from World or convert it to one.
namespace state {

struct TopicSetting {
  std::string topic;
  std::string name;
  std::string value;
};

struct FaultModel {
  std::vector<std::string> hosts;  // that may be impaired
  size_t max_impaired = 1;
  std::vector<std::string> kinds{"stop", "kill", "power_off", "pause", "isolate", "reject"};  // any of these
  std::vector<TopicSetting> settings{};                                                       // for Reconfigure
  std::map<std::string, std::string> impaired{};  // each host with the verb that hit it
};

template <class Model = FaultModel, class System = World>
struct Impair : rc::state::Command<Model, System> {
  explicit Impair(const Model& model)
      : verb(*rc::gen::elementOf(model.kinds)), host(*rc::gen::elementOf(model.hosts)) {}

  void checkPreconditions(const Model& model) const override {
    RC_PRE(model.impaired.size() < model.max_impaired);
    RC_PRE(!model.impaired.contains(host));
  }
  void apply(Model& model) const override { model.impaired.emplace(host, verb); }
  void run(const Model& /*model*/, System& system) const override { static_cast<World&>(system).fault(verb, host); }
  void show(std::ostream& out) const override { out << verb << ' ' << host; }

  std::string verb;
  std::string host;
};

template <class Model = FaultModel, class System = World>
struct Repair : rc::state::Command<Model, System> {
  explicit Repair(const Model& model) {
    RC_PRE(!model.impaired.empty());
    host = (*rc::gen::elementOf(model.impaired)).first;
  }

  void checkPreconditions(const Model& model) const override { RC_PRE(model.impaired.contains(host)); }
  void apply(Model& model) const override { model.impaired.erase(host); }
  void run(const Model& model, System& system) const override {
    const std::string& verb = model.impaired.at(host);
    const bool is_of_network = verb == "isolate" || verb == "reject";
    static_cast<World&>(system).fault(is_of_network ? "heal" : verb == "pause" ? "resume" : "start", host);
  }
  void show(std::ostream& out) const override { out << "repair " << host; }

  std::string host;
};

// Lets 1 ms to 16 s pass.
template <class Model = FaultModel, class System = World>
struct Wait : rc::state::Command<Model, System> {
  void run(const Model& /*model*/, System& system) const override { static_cast<World&>(system).run_for(span); }
  void show(std::ostream& out) const override { out << "wait " << span.count() << " ms"; }

  std::chrono::milliseconds span{1 << *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 15))};
};

template <class Model = FaultModel, class System = World>
struct Reconfigure : rc::state::Command<Model, System> {
  explicit Reconfigure(const Model& model) {
    RC_PRE(!model.settings.empty());
    setting = *rc::gen::elementOf(model.settings);
  }

  void run(const Model& /*model*/, System& system) const override {
    static_cast<World&>(system).alter_topic_config(setting.topic, {{setting.name, setting.value}});
  }
  void show(std::ostream& out) const override {
    out << "set " << setting.name << '=' << setting.value << " on " << setting.topic;
  }

  TopicSetting setting;
};

// A valid sequence of the four above and of `Others`, for rc::state::runAll.
template <class System = World, class... Others, class Model>
rc::Gen<rc::state::Commands<rc::state::Command<Model, System>>> commands(const Model& model, int most = 20) {
  const auto one = rc::state::gen::execOneOfWithArgs<Impair<Model, System>, Repair<Model, System>, Wait<Model, System>,
                                                     Reconfigure<Model, System>, Others...>();
  return rc::gen::resize(most, rc::Gen<rc::state::Commands<rc::state::Command<Model, System>>>{
                                   rc::state::gen::commands(model, decltype(one){one})});
}

}  // namespace state
}  // namespace klamm
