// Targets, and whatever else a step names.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/model/limits.h"
#include "scenarios/model/moment.h"
#include "scenarios/model/spellings.h"
#include "scenarios/model/validation.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using Kind = Named::Kind;

constexpr std::initializer_list<Kind> client_kinds = {Kind::producer, Kind::consumer,  Kind::mirror,
                                                      Kind::program,  Kind::test_host, Kind::caller};

}  // namespace

std::string tidy(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  return fmt::to_string(fmt::join(split(text, ' '), " "));
}

std::optional<std::pair<std::string, std::string>> split_at(const std::string& text, std::string_view word) {
  const size_t at = lower_case(text).find(word);
  if (at == std::string::npos) return std::nullopt;
  return std::pair{text.substr(0, at), text.substr(at + word.size())};
}

std::string host_name(const ScenarioBuilder& builder, const std::string& text) {
  if (builder.find(text) != nullptr) return text;
  const std::string lowered = in_cluster(cluster_of(text), lower_case(without_cluster(text)));
  return builder.is(lowered, {Kind::broker, Kind::controller, Kind::object_store}) ? lowered : text;
}

void require_group(const ScenarioBuilder& builder, const Origin& at, const std::string& client) {
  if (builder.is_real(client)) return;
  builder.require(at, client, {Kind::consumer, Kind::mirror, Kind::program, Kind::test_host}, "consumer");
  const ProgramSpec* program = builder.scenario.find_program(client);
  if (program != nullptr && program->group.empty()) at.refuse(in_quotes(client) + " has no 'group'");
}

Target target_named(const ScenarioBuilder& builder, const Origin& at, std::string_view written) {
  const std::string text = tidy(at.word(written));
  if (folded(text) == folded(spellings::that_host)) return {.kind = Target::Kind::that_host};
  if (lower_case(text).starts_with(rack_prefix))
    return {.kind = Target::Kind::rack, .name = checked_rack(builder, at, text.substr(rack_prefix.size()))};
  const std::vector<std::string_view> roles = words_of(spellings::roles, &Spelling<Target::Kind>::word);
  if (const auto phrase = split_at(text, " of ")) {
    const Target::Kind role = spellings::roles[at.index_among(phrase->first, roles)].value;
    if (role != Target::Kind::coordinator) return {.kind = role, .partition = builder.partition(at, phrase->second)};
    if (!builder.is_real(phrase->second)) builder.require(at, phrase->second, client_kinds, "client");
    const ProducerSpec* producer = builder.scenario.find_producer(phrase->second);
    if (producer != nullptr && !producer->transaction)
      at.refuse(in_quotes(producer->name) + " has no transactions, and so no coordinator");
    if (producer == nullptr) require_group(builder, at, phrase->second);
    return {.kind = role, .name = phrase->second};
  }
  for (const auto& [word, kind] : spellings::host_groups) {
    if (!equal_ignoring_case(without_cluster(text), word)) continue;
    const std::string_view cluster = cluster_of(text);
    if (!cluster.empty() && (kind == Target::Kind::all || kind == Target::Kind::clients)) continue;
    return {.kind = kind,
            .name = cluster.empty() && kind != Target::Kind::controller ? "" : builder.cluster(at, cluster).name};
  }
  const std::string name = host_name(builder, text);
  if (builder.served && lower_case(text).starts_with(group_prefix))
    return {.kind = Target::Kind::client, .name = std::string{group_prefix} + text.substr(group_prefix.size())};
  if (const size_t space = text.find(' '); space != std::string::npos) {
    const std::string_view role = nearest(text.substr(0, space), roles, 2);
    if (!role.empty())
      at.refuse(fmt::format("unknown target {}; did you mean '{} of {}'?", in_quotes(text), role,
                            text.substr(text.rfind(' ') + 1)));
  }
  if (builder.is_real(name)) return {.kind = Target::Kind::client, .name = name};
  if (builder.find(name) == nullptr) {
    check_real_host(builder, at, name);
    if (equal_ignoring_case(without_cluster(name), protocol::object_store_name) &&
        builder.names_of({Kind::object_store}).empty())
      at.refuse(fmt::format("only a cluster with {} has an object store", protocol::cluster_tiering_switch));
    std::vector<std::string_view> names = builder.names_of(
        {Kind::broker, Kind::controller, Kind::producer, Kind::consumer, Kind::mirror, Kind::instance, Kind::registry,
         Kind::program, Kind::test_host, Kind::database, Kind::caller, Kind::object_store});
    for (const auto& [word, kind] : spellings::host_groups) names.push_back(word);
    at.refuse(fmt::format("unknown target {}{}", in_quotes(text), suggestion(text, names)));
  }
  if (builder.is(name, {Kind::check})) at.refuse("no step can hit a check, which runs once the steps are over");
  if (builder.is(name, {Kind::topic}))
    at.refuse(fmt::format("{} is a topic, not a host; did you mean 'leader of {}-0'?", in_quotes(text), text));
  return {.kind = builder.is(name, client_kinds) ? Target::Kind::client : Target::Kind::host, .name = name};
}

Targets targets_named(const ScenarioBuilder& builder, const Origin& at, const std::vector<std::string>& names) {
  if (names.empty()) at.refuse("the target is missing");
  return mapped(names, [&](const std::string& name) { return target_named(builder, at, name); });
}

std::string checked_topic(const ScenarioBuilder& builder, const Origin& at, std::string_view name) {
  std::string topic = at.word(name);
  builder.require(at, topic, {Kind::topic}, "topic");
  return topic;
}

OfTopic topic_or_partition(const ScenarioBuilder& builder, const Origin& at, const std::string& name) {
  const std::string cluster{cluster_of(name)};
  if (builder.find(name) != nullptr || !split_number(name)) return {cluster, checked_topic(builder, at, name)};
  const PartitionName partition = builder.partition(at, name);
  return {cluster, partition.topic, partition.index};
}

void check_moment(const ScenarioBuilder& builder, const Origin& at, const Quantity& moment) {
  if (moment.scope.empty()) return;
  const Moment::Of of = find_moment(moment.name)->of;
  if (of == Moment::Of::nothing) at.refuse(fmt::format("'next {}' takes no 'of'", moment.name));
  if (of == Moment::Of::group) require_group(builder, at, moment.scope);
  if (of == Moment::Of::partition) topic_or_partition(builder, at, moment.scope);
}

std::string checked_directory(const ScenarioBuilder& builder, const Origin& at, const Target& target,
                              std::string_view directory) {
  const std::vector<ClusterSpec>& clusters = builder.scenario.clusters;
  const std::string& name = target.partition.topic.empty() ? target.name : target.partition.topic;
  const ClusterSpec& cluster = clusters.size() == 1 || target.kind == Target::Kind::rack ? clusters.front()
                               : target.kind == Target::Kind::brokers                    ? builder.cluster(at, name)
                                                                      : builder.cluster_of_name(at, name);
  return checked_directory(at, cluster, at.word(directory));
}

void set_other_side(const Origin& at, Step& step, const Targets& others) {
  // The fuzzer draws such steps, which cut nothing, and its files must open.
  if (!step.optional && others == step.targets && others.size() == 1 && others.front().kind == Target::Kind::host)
    at.refuse(in_quotes(others.front().name) + " is on both sides");
  step.arguments = OtherSide{others};
}

void require_undo(const Origin& at, Verb verb) {
  if (verb->undo == nullptr) at.refuse(fmt::format("'{}' cannot be undone", verb->name));
}

void add_drawn_step(ScenarioBuilder& builder, const Origin& at, Step& step) {
  step.place = at.place;
  if (step.when) check_moment(builder, at.labelled("when"), step.when->quantity);
  const Origin verb = at.labelled(step.verb->name);
  const auto look_up = [&](Targets& targets) {
    for (Target& target : targets) target = target_named(builder, verb, target.text());
  };
  look_up(step.targets);
  if (auto* other = std::get_if<OtherSide>(&step.arguments)) look_up(other->targets);
  if (auto* intercept = std::get_if<Intercept>(&step.arguments))
    look_up(intercept->from.empty() ? intercept->to : intercept->from);
  if (const auto* disk = std::get_if<DiskFault>(&step.arguments))
    checked_directory(builder, verb, step.targets.front(), disk->dir);
  if (const auto* of = std::get_if<OfTopic>(&step.arguments)) checked_topic(builder, verb, of->topic);
  if (const auto* more = std::get_if<AddPartitions>(&step.arguments))
    builder.grow_topic(verb, checked_topic(builder, verb, more->topic), more->to);
  if (const auto* reassign = std::get_if<Reassign>(&step.arguments)) {
    for (const Reassign::Move& move : reassign->moves) {
      const std::string cluster = topic_or_partition(builder, verb, move.partition.text()).cluster;
      builder.moves.add(verb, 1);
      for (const int32_t id : move.replicas) checked_broker(builder, verb, cluster, id);
    }
  }
}

void add_fault_kind(const Origin& at, std::vector<Verb>& kinds, std::string_view name) {
  const Verb kind = all_verbs()[at.index_among(name, words_of(all_verbs(), &VerbRow::name))];
  if (!kind->has(VerbRow::drawn | VerbRow::drawn_if_named))
    at.refuse(fmt::format("'{}' as a random fault is not supported yet", kind->name));
  if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
}

int32_t checked_max_faults(const Origin& at, int64_t count) { return at.within(count, 0, limits::random_faults); }
int32_t checked_max_down(const Origin& at, int64_t count) { return at.within(count, 0, limits::hosts); }

}  // namespace klamm::scenarios
