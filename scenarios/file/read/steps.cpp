// Reads `steps` and `faults`.
#include <fmt/core.h>

#include <algorithm>

#include "scenarios/file/shapes.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

void refuse_real_clients(const ScenarioBuilder& builder, const Node& node, const Step& step) {
  for (const Target& target : step.targets) {
    if (target.kind != Target::Kind::client || !builder.is_real(target.name)) continue;
    node.refuse(
        fmt::format("{} is no host of the scenario, and of a real client Klamm holds only the connections; use "
                    "isolate or reject, or act on the process yourself",
                    in_quotes(target.name)));
  }
}

}  // namespace

std::span<const Key> keys::step() {
  static const std::vector<Key> all = [] {
    std::vector<Key> table{std::begin(beside_verb), std::end(beside_verb)};
    for (const VerbRow& row : all_verbs()) table.push_back({row.name, row.shape.syntax, row.help});
    return table;
  }();
  return all;
}

Targets read_targets(const ScenarioBuilder& builder, const Node& node) {
  Targets targets = mapped(node.list(), [&](const Node& item) { return target_named(builder, item, item.text()); });
  if (targets.empty()) node.refuse("the target is missing");
  return targets;
}

Step read_step(ScenarioBuilder& builder, const Node& node) {
  const Fields fields{node, keys::step()};
  Step step{.place = node.place()};

  const Node* arguments = nullptr;
  for (const VerbRow& verb : all_verbs()) {
    const Node* found = fields.find(verb.name);
    if (found == nullptr) continue;
    if (arguments != nullptr)
      found->fail(fmt::format("a step has one verb, and this has '{}' and '{}'", step.verb->name, verb.name));
    arguments = found;
    step.verb = verb;
  }
  if (arguments == nullptr) node.fail("this step has no verb, such as kill, isolate or heal");

  const Node* moment = fields.one_of({"at", "after", "when"});
  if (fields.find("at") != nullptr) step.at = moment->duration();
  if (fields.find("after") != nullptr) step.after = moment->duration();
  if (fields.find("when") != nullptr) step.when = read_condition(builder, *moment);
  const auto qualifier_of_when = [&](std::string_view key) -> std::optional<sim::Duration> {
    const Node* value = fields.find(key);
    if (value == nullptr) return std::nullopt;
    if (!step.when) value->refuse("this goes only with 'when'");
    return value->duration();
  };
  step.not_before = qualifier_of_when("not_before");
  step.within = qualifier_of_when("within");
  if (const Node* optional = fields.find("optional")) step.optional = optional->flag();
  step.verb->shape.read(builder, *arguments, step);
  if (!acts_on_network(step.verb)) refuse_real_clients(builder, *arguments, step);
  check_store_step(builder, *arguments, step);
  if (const Node* lasts = fields.find("for")) {
    require_undo(*lasts, step.verb);
    step.lasts = lasts->duration();
  }
  if (const Node* max_down = fields.find("max_down"))
    step.max_down = checked_max_down(*max_down, max_down->any_integer());
  return step;
}

FaultsSpec read_faults(const ScenarioBuilder& builder, const Node& node) {
  FaultsSpec faults{.place = node.place(), .reach_real_clients = builder.served};
  if (node.is("all")) return faults;
  if (!node.is_map()) node.refuse("expected 'all', or a map such as {kinds: [kill, isolate], max: 5}");
  const Fields fields{node, keys::faults};
  if (const Node* kinds = fields.find("kinds"); kinds != nullptr && !kinds->is("all")) {
    faults.kinds.clear();
    for (const Node& item : kinds->list()) add_fault_kind(item, faults.kinds, item.text());
    if (faults.kinds.empty()) kinds->refuse("the list is empty");
    if (std::ranges::count(faults.kinds, Verb{"readdress"}) > 0) check_moves(builder, *kinds, {});
  }
  if (const Node* targets = fields.find("targets")) faults.targets = read_targets(builder, *targets);
  if (const Node* from = fields.find("from")) faults.from = from->duration();
  if (const Node* max = fields.find("max")) faults.max = checked_max_faults(*max, max->any_integer());
  if (const Node* max_down = fields.find("max_down"))
    faults.max_down = checked_max_down(*max_down, max_down->any_integer());
  return faults;
}

}  // namespace klamm::scenarios
