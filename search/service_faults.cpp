#include "search/service_faults.h"

#include <algorithm>

#include "search/draw.h"
#include "search/fault_steps.h"

namespace klamm::search {
namespace {

using scenarios::Scenario;
using scenarios::Step;
using scenarios::Target;
using scenarios::Verb;
using Steps = std::vector<Step>;
using Hosts = std::vector<Victim>;

constexpr sim::Duration unknown_span = 10s;
constexpr sim::Duration longest_aim = 10s;
// The usual clients' sessions last 45 s at most.
constexpr sim::Duration beyond_a_session = 48s;
constexpr sim::Duration longest_outage = 64s;
constexpr sim::Duration longest_awaited_fault = 16s;

bool is_database(const Scenario& scenario, const Victim& victim) {
  return victim.kind == Victim::Kind::client && scenario.find_database(victim.target.name) != nullptr;
}

const scenarios::ProgramSpec* program_at(const Scenario& scenario, const Target& target) {
  if (target.kind != Target::Kind::host && target.kind != Target::Kind::client) return nullptr;
  const auto found = std::ranges::find_if(scenario.programs, [&](const scenarios::ProgramSpec& program) {
    return std::ranges::count(program.host_names(), target.name) > 0;
  });
  return found == scenario.programs.end() ? nullptr : &*found;
}

bool is_service(const Scenario& scenario, const Victim& victim) {
  return is_database(scenario, victim) || program_at(scenario, victim.target) != nullptr;
}

// A plan is a few episodes, each of one fault or of two that work together.
class Episodes {
 public:
  Episodes(const Scenario& scenario, const Victims& victims) : scenario_(scenario), victims_(victims) {
    for (const Victim& victim : victims.all) {
      if (is_database(scenario, victim)) databases_.push_back(victim);
      if (program_at(scenario, victim.target) != nullptr) programs_.push_back(victim);
      if (is_service(scenario, victim)) services_.push_back(victim);
    }
  }

  Steps draw(sim::Duration span) {
    std::vector<sim::Duration> times(draw_one<size_t>({1, 1, 2, 2, 3}));
    for (sim::Duration& time : times) time = draw_time(span);
    std::ranges::sort(times);
    const int64_t percent_aimed = draw_one<int64_t>({0, 30, 60});

    Steps steps;
    sim::Duration elapsed{0};
    for (const sim::Duration time : times) {
      Steps episode = draw_episode(scenario_.faults->max - std::ssize(steps));
      if (episode.empty()) continue;
      Step& first = episode.front();
      first.after = std::max<sim::Duration>(time - elapsed, 1ms);
      elapsed += *first.after + (episode.size() > 1 ? *episode.back().after : 0s);
      // The backlog that a fault leaves is work too, so the last one may wait for that.
      const sim::Duration before = steps.empty() ? 0s : steps.back().lasts.value_or(0s);
      const bool awaits_recovery =
          time == times.back() && before > 0s && before <= longest_awaited_fault && draw_chance(30);
      if (awaits_recovery) first.after = before;
      if (awaits_recovery || draw_chance(percent_aimed)) aim(first, episode.back());
      steps.insert(steps.end(), episode.begin(), episode.end());
    }
    return steps;
  }

 private:
  static sim::Duration draw_time(sim::Duration span) {
    if (span <= 0s) return draw_duration(1ms, unknown_span);
    // The rest is left for the second fault of an episode, and for a moment to come.
    return sim::millis(draw_between(1, sim::to_millis(span) * 3 / 4));
  }

  Steps draw_episode(int64_t room) {
    if (room <= 0) return {};
    Steps steps;
    const int64_t choice = draw_between(0, 99);
    if (choice < 30) {
      steps = draw_interruption(room);
    } else if (choice < 60) {
      steps = draw_outage();
    } else if (choice < 75) {
      steps = draw_database_fault();
    }
    return steps.empty() ? draw_any() : steps;
  }

  // Ends a program, often once it has been held up with its work half done.
  Steps draw_interruption(int64_t room) {
    if (programs_.empty() || restarts_left_ == 0) return {};
    const Victim program = draw_one(programs_);
    Steps steps = room > 1 && draw_chance(70) ? draw_hold(program) : Steps{};
    // What a process has written to a socket is still delivered after a kill, once the network lets it.
    Steps end = steps.empty() ? Steps{} : draw_among({"power_off", "power_off", "kill"}, {program});
    if (end.empty()) end = draw_among({"kill", "kill", "power_off", "stop"}, {program});
    if (end.empty()) return {};
    --restarts_left_;
    if (draw_chance(75)) end.front().lasts = draw_duration(100ms, 8s);
    if (!steps.empty()) {
      end.front().after = draw_duration(250ms, 2s);
      steps.front().lasts = *end.front().after + draw_duration(250ms, 4s);
    }
    steps.push_back(end.front());
    return steps;
  }

  // Between two effects there is often less than a millisecond. This makes it last.
  Steps draw_hold(const Victim& program) {
    Hosts others = services_;
    std::erase_if(others, [&](const Victim& other) { return other.target == program.target; });
    if (!others.empty() && draw_chance(20)) return draw_among({"pause", "isolate", "slow"}, others);
    Steps steps = draw_among({"block", "block", "block", "slow", "slow", "intercept"}, {program});
    if (steps.empty()) return draw_among({"partition", "isolate"}, {program});
    Step::Arguments& arguments = steps.front().arguments;
    // What it has asked for still reaches it, and what it makes of that gets nowhere.
    if (auto* other = std::get_if<scenarios::OtherSide>(&arguments))
      other->targets = {{Target::Kind::brokers, program.cluster->name}};
    if (auto* link = std::get_if<scenarios::SlowLink>(&arguments)) link->latency = draw_duration(32ms, 250ms);
    return steps;
  }

  // A host that is there and does not answer, often for longer than a session.
  Steps draw_outage() {
    Steps steps =
        draw_among({"pause", "pause", "isolate", "isolate", "partition", "block", "reject", "slow"}, services_);
    if (steps.empty()) return {};
    steps.front().lasts =
        draw_chance(50) ? draw_duration(beyond_a_session, longest_outage) : draw_duration(250ms, beyond_a_session);
    return steps;
  }

  // None that destroys data: no service survives the loss of its only database.
  Steps draw_database_fault() {
    if (databases_.empty()) return {};
    const Verb slow_disk{"slow_disk"};
    if (!is_allowed(slow_disk) || !draw_chance(20))
      return draw_among({"kill", "power_off", "power_off", "stop"}, databases_);
    return {{.verb = slow_disk,
             .targets = {draw_one(databases_).target},
             .arguments = scenarios::DiskFault{.latency = draw_duration(4ms, 2s)},
             .lasts = draw_duration(1s, longest_outage)}};
  }

  Steps draw_any() {
    const Verb verb = draw_one(scenario_.faults->kinds);
    const bool restarts = verb->undo == Verb{"kill"} -> undo || verb->has(scenarios::VerbRow::starts_host);
    Hosts hosts = victims_.all;
    if (restarts && restarts_left_ == 0)
      std::erase_if(hosts, [&](const Victim& host) { return program_at(scenario_, host.target) != nullptr; });
    Steps steps = draw_on(verb, std::move(hosts));
    if (restarts && !steps.empty() && program_at(scenario_, steps.front().targets.front()) != nullptr) --restarts_left_;
    return steps;
  }

  bool is_allowed(Verb verb) const { return std::ranges::count(scenario_.faults->kinds, verb) > 0; }

  Steps draw_among(std::initializer_list<std::string_view> names, Hosts hosts) const {
    std::vector<Verb> verbs(names.begin(), names.end());
    std::erase_if(verbs, [this](Verb verb) { return !is_allowed(verb); });
    return verbs.empty() ? Steps{} : draw_on(draw_one(verbs), std::move(hosts));
  }

  Steps draw_on(Verb verb, Hosts hosts) const {
    // A database sends no request of Kafka's.
    if (verb == Verb{"intercept"})
      std::erase_if(hosts, [&](const Victim& host) { return is_database(scenario_, host); });
    Victims narrowed = victims_;
    narrowed.all = std::move(hosts);
    std::optional<Step> step = draw_fault(verb, scenario_, narrowed);
    if (!step) return {};
    part_from_a_service(*step);
    return {std::move(*step)};
  }

  // Programs talk to each other and to databases too, and a database to no broker.
  void part_from_a_service(Step& step) const {
    auto* other = std::get_if<scenarios::OtherSide>(&step.arguments);
    if (other == nullptr) return;
    const Target& target = step.targets.front();
    const bool on_database = target.kind == Target::Kind::host && scenario_.find_database(target.name) != nullptr;
    if (!on_database && (program_at(scenario_, target) == nullptr || draw_chance(60))) return;
    Hosts peers = on_database ? programs_ : services_;
    std::erase_if(peers, [&](const Victim& peer) { return peer.target == target; });
    if (!peers.empty()) other->targets = {draw_one(peers).target};
  }

  // Has the step wait for a moment at which the episode's victim has something half done.
  void aim(Step& step, const Step& last) const {
    const scenarios::ProgramSpec* program =
        last.targets.empty() ? nullptr : program_at(scenario_, last.targets.front());
    std::vector<scenarios::Quantity> moments;
    if (program == nullptr || program->group.empty() || !program->output.empty() || !scenario_.callers.empty())
      moments = {{"", "ack"}, {"", "ack"}, {"", "append"}};
    if (!scenario_.callers.empty()) moments.push_back({"", "answer"});
    for (const std::string& consumer : consumers_in(scenario_)) {
      if (program != nullptr && program->name != consumer) continue;
      // Only a program that prints its records shows when it has read or processed one.
      const std::string fetch = scenario_.find_program(consumer) != nullptr ? "fetch" : "read";
      moments.insert(moments.end(), {{"", fetch}, {"", fetch}, {consumer, "commit"}});
    }
    step.when = {.kind = scenarios::Condition::Kind::moment, .quantity = draw_one(moments)};
    step.not_before = std::exchange(step.after, std::nullopt);
    step.within = longest_aim;
  }

  const Scenario& scenario_;
  const Victims& victims_;
  Hosts programs_;
  Hosts databases_;
  Hosts services_;  // both
  // A restart can cost more than the rest of the seed, and a third shows little that two do not.
  int64_t restarts_left_ = draw_one<int64_t>({1, 1, 1, 2});
};

}  // namespace

bool has_service(const Scenario& scenario, const Victims& victims) {
  return std::ranges::any_of(victims.all, [&](const Victim& victim) { return is_service(scenario, victim); });
}

std::vector<Step> draw_service_faults(const Scenario& scenario, const Victims& victims, sim::Duration span) {
  return Episodes{scenario, victims}.draw(span);
}

}  // namespace klamm::search
