#include "klamm/world.h"

#include <algorithm>
#include <set>

#include "check/explain/story.h"
#include "scenarios/file/shapes.h"
#include "sdk/cpp/session.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm {
namespace {

using scenarios::Origin;
using scenarios::Step;
using scenarios::Verb;

void add_machine(sdk::Session& session, const Origin& call, const std::string& name, World::Main main,
                 bool is_service) {
  scenarios::ScenarioBuilder& builder = session.amend(call);
  builder.add_client(call, name, scenarios::Named::Kind::test_host);
  builder.scenario.test_hosts.push_back({name, is_service});
  session.machines.emplace_back(session, name, std::move(main), is_service);
}

Verb verb_named(const Origin& call, std::string_view word) {
  const std::vector<std::string_view> names = scenarios::words_of(scenarios::all_verbs(), &scenarios::VerbRow::name);
  const auto found = std::ranges::find(names, scenarios::folded(word));
  if (found != names.end()) return Verb{*found};
  call.fail(fmt::format(
      "unknown key {}{}", in_quotes(word),
      nearest(word, names).empty() ? std::string{scenarios::where_verbs_are_listed} : suggestion(word, names)));
}

void take_at_once(sdk::Session& session, const Origin& call, Step step, World::Lasting lasting) {
  if (lasting) {
    const Origin at = call.labelled("for");
    const int64_t millis = sim::to_millis(*lasting);
    scenarios::require_undo(at, step.verb);
    step.lasts = at.duration(sim::millis(millis), fmt::format("{}ms", millis));
  }
  session.apply(std::move(step));
}

}  // namespace

World::World(uint64_t seed) : session_(std::make_unique<sdk::Session>(seed)) {}
World::~World() = default;

uint64_t World::seed() const { return session_->seed; }

void World::host(const std::string& name, Main main) {
  add_machine(*session_, Origin{"World::host"}, name, std::move(main), false);
}

void World::service(const std::string& name, Main main) {
  add_machine(*session_, Origin{"World::service"}, name, std::move(main), true);
}

void World::put_in_rack(const std::string& host, const std::string& rack) {
  const Origin call{"World::put_in_rack"};
  const scenarios::ScenarioBuilder& builder = session_->amend(call);
  builder.require(call, host, {scenarios::Named::Kind::test_host}, "host");
  session_->topology().put_in_rack(*session_->simulation().world().find_host(host), checked_rack(builder, call, rack));
}

void World::invariant(std::string name, Condition holds) {
  session_->require_test_body(Origin{"World::invariant"});
  session_->add_invariant(std::move(name), std::move(holds));
}

Duration World::now() const { return session_->now(); }
void World::run_for(Duration duration) { session_->run_until(nullptr, duration); }

void World::skip(Duration duration) {
  session_->simulation().history().note("time skips ahead by " + span_text(duration));
  session_->run_until(nullptr, duration, world::Pace::skip);
}

void World::run_until(const Condition& condition, Duration limit) {
  if (session_->run_until(condition, limit)) return;
  throw std::runtime_error{"World::run_until: the condition did not come true in " + span_text(limit)};
}

void World::run_until(std::string_view condition, Duration limit) {
  const Origin call{"World::run_until"};
  scenarios::Topology& topology = session_->topology();
  const scenarios::SourceText words{"World::run_until", condition};
  const scenarios::Condition parsed = scenarios::read_condition(session_->builder, scenarios::as_value(words));
  if (parsed.kind == scenarios::Condition::Kind::moment) call.refuse("'next' goes only in a step; use World::play");
  if (session_->run_until(topology.watch(parsed), limit)) return;
  call.refuse(fmt::format("'{}' did not come true in {}", condition, span_text(limit)));
}

Verdict World::settle(Duration limit) { return Verdict{*session_, limit}; }

void World::partition(const Targets& one_side, const Targets& other_side, Lasting lasting) {
  const Origin call{"World::partition"};
  const scenarios::ScenarioBuilder& builder = session_->amend(call);
  Step step{.place = call.place, .verb = Verb{"partition"}, .targets = targets_named(builder, call, one_side.names)};
  set_other_side(call, step, targets_named(builder, call, other_side.names));
  take_at_once(*session_, call, std::move(step), lasting);
}

void World::drop_idle(const Targets& targets, Duration after, Lasting lasting) {
  const Origin call{"World::drop_idle"};
  const scenarios::ScenarioBuilder& builder = session_->amend(call);
  take_at_once(*session_, call,
               {.place = call.place,
                .verb = Verb{"drop_idle"},
                .targets = targets_named(builder, call, targets.names),
                .arguments = checked_idle_limit(call, after)},
               lasting);
}

void World::fault(std::string_view verb, const Targets& targets, Lasting lasting) {
  const Origin call{fmt::format("World::{}", verb)};
  const std::vector<std::string>& names = targets.names;
  if (std::ranges::any_of(names, &std::string::empty)) call.refuse("nobody holds that role just now");
  const scenarios::ScenarioBuilder& builder = session_->amend(call);
  Step step{.place = call.place, .verb = verb_named(call, verb)};
  if (step.verb == Verb{"partition"} && names.size() == 2) return partition(names[0], names[1], lasting);
  if (step.verb->shape.unstated == nullptr)
    call.refuse(fmt::format("'{}' takes more than a target; use World::play", verb));
  step.targets = targets_named(builder, names.empty() ? call.labelled(verb) : call, names);
  step.arguments = step.verb->shape.unstated();
  if (step.verb == Verb{"readdress"}) check_moves(builder, call, step.targets);
  take_at_once(*session_, call, std::move(step), lasting);
}

void World::alter_topic_config(const std::string& topic, const Config& changes) {
  const Origin call{"World::alter_topic_config"};
  scenarios::ScenarioBuilder& builder = session_->amend(call);
  const std::string name = checked_topic(builder, call.labelled("topic"), topic);
  scenarios::AlterConfig change{std::string{scenarios::cluster_of(name)}, name,
                                protocol::Settings{protocol::Scope::topic, builder.scenario.kafka}};
  configure(builder, change.settings, stated_at(call, changes));
  session_->play({Step{.place = call.place, .verb = Verb{"alter_config"}, .arguments = std::move(change)}});
}

void World::alter_group_config(const std::string& group, const Config& changes) {
  const Origin call{"World::alter_group_config"};
  scenarios::AlterConfig change =
      group_change(session_->amend(call), call.labelled("group"), group, stated_at(call, changes));
  session_->play({Step{.place = call.place, .verb = Verb{"alter_config"}, .arguments = std::move(change)}});
}

void World::upgrade(const Targets& targets, const std::string& release) {
  const Origin call{"World::upgrade"};
  scenarios::ScenarioBuilder& builder = session_->amend(call);
  Step step{.place = call.place, .verb = Verb{"upgrade"}};
  set_upgrade(builder, call, call, step, targets_named(builder, call, targets.names), release);
  take_at_once(*session_, call, std::move(step), {});
}

void World::set_features(const Config& levels, const std::string& cluster) {
  const Origin call{"World::set_features"};
  scenarios::ScenarioBuilder& builder = session_->amend(call);
  Step step{.place = call.place, .verb = Verb{"set_features"}};
  set_feature_change(builder, call, step, builder.cluster(call, cluster), stated_at(call, levels));
  session_->play({std::move(step)});
}

bool World::is_upgrading() const { return session_->has_begun() && session_->run().faults().has_any_under_way(); }

void World::play(std::string_view steps) {
  const scenarios::SourceText source{"World::play", steps};
  const scenarios::Node document = scenarios::parse_document(source);
  std::vector<Step> parsed;
  for (const scenarios::Node& node : document.list()) {
    if (parsed.emplace_back(read_step(session_->amend(Origin{source.name}), node)).verb == Verb{"reset_offsets"}) {
      node.fail("'reset_offsets' is not supported here; call Admin::set_group_offset from a host");
    }
  }
  session_->play(std::move(parsed));
}

Counts World::counts() const {
  using check::Metric;
  const check::History& history = session_->simulation().history();
  return {history.count(Metric::sent), history.count(Metric::acked), history.count(Metric::failed),
          history.count(Metric::processed)};
}

bool World::running(const std::string& host) const {
  const sim::Host* found = session_->simulation().world().find_host(host);
  if (found == nullptr) Origin{"World::running"}.refuse(fmt::format("there is no host '{}'", host));
  return found->running();
}

const Entries& World::stored(const std::string& host, const std::string& store) const {
  for (sdk::Machine& machine : session_->machines) {
    if (machine.host().name() == host) return machine.store(store).entries();
  }
  Origin{"World::stored"}.refuse(fmt::format("the test has started no host '{}'", host));
}

std::vector<std::string> World::story() const {
  std::vector<std::string> lines;
  if (!session_->has_begun()) return lines;
  for (const check::StoryLine& line : check::tell_story(session_->simulation().history())) {
    if (line.weight == check::StoryLine::Weight::detail) continue;
    lines.push_back(fmt::format("{:>9}  {}", moment_text(line.at), line.text));
  }
  return lines;
}

uint64_t World::trace_hash() const { return session_->simulation().world().trace_hash(); }

std::vector<std::string> World::warnings() const {
  const std::set<std::string> distinct{session_->builder.warnings.begin(), session_->builder.warnings.end()};
  return {distinct.begin(), distinct.end()};
}

World::Draw World::begin_draw() {
  session_->require_test_body(Origin{"draw"});
  const size_t index = session_->draws_begun++;
  return {sim::Random{seed(), fmt::format("draw {}", index)}.next(),
          index < session_->shrink_paths.size() ? session_->shrink_paths[index] : std::vector<size_t>{}};
}

void World::end_draw(const std::string& value_as_text, bool path_exists) {
  if (session_->on_draw) session_->on_draw(value_as_text, path_exists);
}

}  // namespace klamm
