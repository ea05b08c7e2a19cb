// Reads `steps` and `faults`.
#include <fmt/core.h>

#include <algorithm>

#include "scenarios/file/shapes.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

Verb read_verb(const Node& node) {
  std::vector<std::string_view> names;
  for (const VerbRow& row : all_verbs()) names.push_back(row.name);
  return all_verbs()[node.index_among(names)];
}

void refuse_real_clients(const Context& context, const Node& node, const Step& step) {
  for (const Target& target : step.targets) {
    if (target.kind != Target::Kind::client || !context.is_real(target.name)) continue;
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

Step read_step(Context& context, const Node& node) {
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
  if (fields.find("when") != nullptr) step.when = read_condition(context, *moment);
  const auto qualifier_of_when = [&](std::string_view key) -> std::optional<sim::Duration> {
    const Node* value = fields.find(key);
    if (value == nullptr) return std::nullopt;
    if (!step.when) value->refuse("this goes only with 'when'");
    return value->duration();
  };
  step.not_before = qualifier_of_when("not_before");
  step.within = qualifier_of_when("within");
  step.verb->shape.read(context, *arguments, step);
  if (!acts_on_network(step.verb)) refuse_real_clients(context, *arguments, step);
  if (const Node* lasts = fields.find("for")) {
    if (step.verb->undo == nullptr) lasts->refuse(fmt::format("'{}' cannot be undone", step.verb->name));
    step.lasts = lasts->duration();
  }
  if (const Node* optional = fields.find("optional")) step.optional = optional->flag();
  if (const Node* max_down = fields.find("max_down")) step.max_down = max_down->small_integer(0, limits::hosts);
  return step;
}

FaultsSpec read_faults(const Context& context, const Node& node) {
  FaultsSpec faults{.place = node.place(),
                    .kinds = usual_faults(),
                    .targets = {{.kind = Target::Kind::all}},
                    .reach_real_clients = context.served};
  if (node.is("all")) return faults;
  if (!node.is_map()) node.refuse("expected 'all', or a map such as {kinds: [kill, isolate], max: 5}");
  const Fields fields{node, keys::faults};
  if (const Node* kinds = fields.find("kinds"); kinds != nullptr && !kinds->is("all")) {
    faults.kinds.clear();
    for (const Node& item : kinds->list()) {
      const Verb kind = read_verb(item);
      if (!kind->has(VerbRow::drawn | VerbRow::drawn_if_named))
        item.refuse(fmt::format("'{}' as a random fault is not supported yet", kind->name));
      if (std::count(faults.kinds.begin(), faults.kinds.end(), kind) == 0) faults.kinds.push_back(kind);
    }
    if (faults.kinds.empty()) kinds->refuse("the list is empty");
  }
  if (const Node* targets = fields.find("targets")) faults.targets = read_targets(context, *targets);
  if (const Node* from = fields.find("from")) faults.from = from->duration();
  if (const Node* max = fields.find("max")) faults.max = max->small_integer(0, limits::random_faults);
  if (const Node* max_down = fields.find("max_down")) faults.max_down = max_down->small_integer(0, limits::hosts);
  return faults;
}

}  // namespace klamm::scenarios
