#include "klamm/world.h"

#include <algorithm>

#include "check/explain/story.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/run/conditions.h"
#include "sdk/cpp/session.h"
#include "sim/text/figures.h"

namespace klamm {
namespace {

using sdk::Arguments;

void add_machine(sdk::Session& session, const Arguments& call, const std::string& name, World::Main main,
                 bool is_service) {
  session.require_test_body(call);
  session.simulation();
  // To the reader of steps it is a consumer without instances, which produces too.
  session.context.add_client(call.text(name), name, scenarios::Context::Kind::consumer);
  scenarios::ConsumerSpec& stand_in = session.context.scenario.consumers.emplace_back();
  stand_in.name = name;
  stand_in.cluster = session.context.scenario.clusters.front().name;
  stand_in.settings = protocol::Settings{protocol::Scope::consumer, session.context.scenario.kafka};
  stand_in.instances = 0;
  stand_in.output.emplace();
  session.machines.emplace_back(session, name, std::move(main), is_service);
}

scenarios::Step step_of(sdk::Session& session, const Arguments& call, const scenarios::Node& node) {
  session.require_test_body(call);
  session.simulation();
  return scenarios::read_step(session.context, node);
}

void take_at_once(sdk::Session& session, const Arguments& call, std::string_view verb, scenarios::Node arguments,
                  World::Lasting lasting) {
  Arguments::Fields fields{{std::string{verb}, std::move(arguments)}};
  if (lasting) fields.emplace_back("for", call.text(fmt::format("{}ms", sim::to_millis(*lasting))));
  scenarios::Step step = step_of(session, call, call.map(std::move(fields)));
  if (step.targets.empty()) call.refuse(fmt::format("'{}' takes no target; use World::play", verb));
  session.apply(std::move(step));
}

}  // namespace

World::World(uint64_t seed) : session_(std::make_unique<sdk::Session>(seed)) {}
World::~World() = default;

uint64_t World::seed() const { return session_->seed; }

void World::host(const std::string& name, Main main) {
  add_machine(*session_, Arguments{"World::host"}, name, std::move(main), false);
}

void World::service(const std::string& name, Main main) {
  add_machine(*session_, Arguments{"World::service"}, name, std::move(main), true);
}

void World::invariant(std::string name, Condition holds) {
  session_->require_test_body(Arguments{"World::invariant"});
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
  const Arguments call{"World::run_until"};
  scenarios::Stage& stage = session_->stage();
  const scenarios::Condition parsed = scenarios::read_condition(session_->context, call.text(condition));
  if (parsed.kind == scenarios::Condition::Kind::moment) call.refuse("'next' goes only in a step; use World::play");
  if (session_->run_until(scenarios::watch(parsed, stage), limit)) return;
  call.refuse(fmt::format("'{}' did not come true in {}", condition, span_text(limit)));
}

Verdict World::settle(Duration limit) { return Verdict{*session_, limit}; }

void World::partition(const Targets& one_side, const Targets& other_side, Lasting lasting) {
  const Arguments call{"World::partition"};
  const std::vector<scenarios::Node> sides{call.list(one_side.names), call.list(other_side.names)};
  take_at_once(*session_, call, "partition", call.list(sides), lasting);
}

void World::fault(std::string_view verb, const Targets& targets, Lasting lasting) {
  const Arguments call{fmt::format("World::{}", verb)};
  if (std::ranges::any_of(targets.names, &std::string::empty)) call.refuse("nobody holds that role just now");
  take_at_once(*session_, call, verb, call.list(targets.names), lasting);
}

void World::alter_topic_config(const std::string& topic, const Config& changes) {
  const Arguments call{"World::alter_topic_config"};
  const scenarios::Node change = call.map({{"topic", call.text(topic)}, {"config", call.config(changes)}});
  session_->play({step_of(*session_, call, call.map({{"alter_config", change}}))});
}

void World::play(std::string_view steps) {
  const Arguments call{"World::play"};
  const scenarios::Source source{"World::play", steps};
  const scenarios::Node document = scenarios::parse_document(source);
  std::vector<scenarios::Step> parsed;
  for (const scenarios::Node& node : document.list()) {
    if (parsed.emplace_back(step_of(*session_, call, node)).verb == scenarios::Verb{"reset_offsets"}) {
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
  if (found == nullptr) Arguments{"World::running"}.refuse(fmt::format("there is no host '{}'", host));
  return found->running();
}

const Entries& World::stored(const std::string& host, const std::string& store) const {
  for (sdk::Machine& machine : session_->machines) {
    if (machine.host().name() == host) return machine.store(store).entries();
  }
  Arguments{"World::stored"}.refuse(fmt::format("the test has started no host '{}'", host));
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
  std::vector<std::string> distinct = session_->context.warnings;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  return distinct;
}

World::Draw World::begin_draw() {
  session_->require_test_body(Arguments{"draw"});
  const size_t index = session_->draws_begun++;
  return {sim::Random{seed(), fmt::format("draw {}", index)}.next(),
          index < session_->shrink_paths.size() ? session_->shrink_paths[index] : std::vector<size_t>{}};
}

void World::end_draw(const std::string& value_as_text, bool path_exists) {
  if (session_->on_draw) session_->on_draw(value_as_text, path_exists);
}

}  // namespace klamm
