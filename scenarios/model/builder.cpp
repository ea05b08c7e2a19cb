#include "scenarios/model/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "scenarios/model/in_effect.h"
#include "scenarios/model/spellings.h"
#include "scenarios/model/validation.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using Kind = Named::Kind;

std::string_view kind_name(Kind kind) {
  // A test's host can be named wherever a consumer can.
  constexpr std::string_view names[] = {"a topic",
                                        "a producer",
                                        "a consumer",
                                        "a mirror",
                                        "a broker",
                                        "a controller",
                                        "a consumer's instance",
                                        "the schema registry",
                                        "a program",
                                        "a consumer",
                                        "a database",
                                        "the object store",
                                        "a caller",
                                        "a check's host"};
  return names[static_cast<size_t>(kind)];
}

}  // namespace

void LimitUse::add(const Origin& at, int64_t more) {
  total += more;
  if (total > limit) at.fail(fmt::format("the scenario is past the limit of {} {}", limit, what));
}

std::optional<std::pair<std::string, int64_t>> split_number(std::string_view text) {
  const size_t dash = text.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin() + dash + 1, text.end(), number);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return std::pair{std::string{text.substr(0, dash)}, number};
}

void check_name(const Origin& at, std::string_view name, std::string_view what) {
  if (std::ssize(name) > limits::name_length) {
    at.fail(fmt::format("this {} name is past the limit of {} characters", what, limits::name_length));
  }
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  if (name.empty() || name == "." || name == ".." || name.find_first_not_of(allowed) != std::string_view::npos) {
    at.fail(
        fmt::format("{} is not a valid {} name; use ASCII letters, digits, '.', '_' and '-'", in_quotes(name), what));
  }
}

void ScenarioBuilder::add_name(const Origin& at, const std::string& name, Named named) {
  if (const auto [other, is_new] = names_.emplace(name, named); !is_new) {
    at.fail(fmt::format("{} is already the name of {}", in_quotes(name), kind_name(other->second.kind)));
  }
}

void ScenarioBuilder::add_host(const Origin& at, const std::string& name, Kind kind) {
  add_name(at, name, {kind});
  hosts_.add(at, 1);
}

void ScenarioBuilder::add_client(const Origin& at, const std::string& name, Kind kind) {
  const std::string_view what = kind == Kind::database ? "database" : "client";
  check_name(at, name, what);
  constexpr std::string_view reserved[] = {"all", "brokers", "controller", "controllers", "clients", "cluster"};
  const auto numbered = split_number(name);
  if (std::count(std::begin(reserved), std::end(reserved), folded(name)) > 0 ||
      (numbered && (numbered->first == "broker" || numbered->first == "controller"))) {
    at.fail(fmt::format("{} already means something as a target; give the {} another name", in_quotes(name), what));
  }
  if (kind == Kind::consumer || kind == Kind::test_host) return add_name(at, name, {kind});
  add_host(at, name, kind);
}

void ScenarioBuilder::add_topic(const Origin& at, const std::string& name, int32_t partitions) {
  add_name(at, name, {Kind::topic});
  grow_topic(at, name, partitions);
}

void ScenarioBuilder::grow_topic(const Origin& at, const std::string& name, int32_t partitions) {
  if (partitions > limits::partitions_in_topic) {
    at.fail(
        fmt::format("{} is past the limit of {} partitions in a topic", in_quotes(name), limits::partitions_in_topic));
  }
  Named& topic = names_.try_emplace(name, Named{Kind::topic}).first->second;
  if (topic.kind != Kind::topic) add_name(at, name, topic);
  partitions_.add(at, std::max(partitions - topic.partitions, 0));
  topic.partitions = std::max(topic.partitions, partitions);
  topic.declared = true;
}

int32_t ScenarioBuilder::add_broker(const Origin& at, const std::string& cluster) {
  const int32_t id = ++broker_counts_[cluster];
  if (id > limits::brokers) at.fail(fmt::format("the cluster is past the limit of {} brokers", limits::brokers));
  add_host(at, in_cluster(cluster, fmt::format("broker-{}", id)), Kind::broker);
  return id;
}

void ScenarioBuilder::add_nodes(const Origin& at, const ClusterSpec& cluster, int32_t brokers) {
  for (int32_t id = 1; id <= brokers; ++id) add_broker(at, cluster.name);
  for (int32_t id = 1; id <= cluster.controllers && !cluster.combined; ++id)
    add_host(at, cluster.controller_host(id), Kind::controller);
  if (cluster.has_object_store()) add_host(at, cluster.object_store_host(), Kind::object_store);
}

const Named* ScenarioBuilder::find(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? nullptr : &found->second;
}

bool ScenarioBuilder::is(std::string_view name, std::initializer_list<Kind> kinds) const {
  const Named* named = find(name);
  return named != nullptr && std::ranges::count(kinds, named->kind) > 0;
}

std::vector<std::string_view> ScenarioBuilder::names_of(std::initializer_list<Kind> kinds) const {
  std::vector<std::string_view> names;
  for (const auto& [name, named] : names_) {
    const bool is_internal = without_cluster(name).starts_with("__");
    if (!is_internal && std::count(kinds.begin(), kinds.end(), named.kind) > 0) names.emplace_back(name);
  }
  return names;
}

bool ScenarioBuilder::is_real(std::string_view name) const {
  if (!served || name.empty() || find(name) != nullptr) return false;
  const std::string plain = lower_case(without_cluster(name));
  std::vector<std::string_view> own = names_of({Kind::broker, Kind::controller});
  own.insert(own.end(), {"brokers", "controller", "controllers"});
  return !plain.starts_with("broker-") && !plain.starts_with("controller-") && nearest(name, own, 1).empty();
}

void ScenarioBuilder::require(const Origin& at, std::string_view name, std::initializer_list<Kind> kinds,
                              std::string_view what) const {
  if (is(name, kinds)) return;
  const Named* named = find(name);
  const std::string advice = suggestion(name, names_of(kinds));
  if (named == nullptr) check_real_host(*this, at, std::string{name});
  if (named == nullptr) at.refuse(fmt::format("unknown {} {}{}", what, in_quotes(name), advice));
  at.refuse(fmt::format("{} is {}, not a {}{}", in_quotes(name), kind_name(named->kind), what, advice));
}

const ClusterSpec& ScenarioBuilder::cluster(const Origin& at, std::string_view name) const {
  if (const ClusterSpec* found = scenario.find_cluster(name)) return *found;
  const std::string& first = scenario.clusters.front().name;
  if (first.empty())
    at.refuse(fmt::format("unknown cluster {}; only those under 'clusters' have names", in_quotes(name)));
  if (name.empty()) at.refuse(fmt::format("say which cluster is meant, as in '{}/...'", first));
  const std::vector<std::string_view> names = words_of(scenario.clusters, &ClusterSpec::name);
  at.refuse(fmt::format("unknown cluster {}{}", in_quotes(name), suggestion(name, names)));
}

const ClusterSpec& ScenarioBuilder::cluster_of_name(const Origin& at, std::string_view name) const {
  if (name.starts_with('/')) check_name(at, name, "topic");
  return cluster(at, cluster_of(name));
}

std::string ScenarioBuilder::use_topic(const Origin& at, std::string name, TopicUse use) {
  if (find(name) == nullptr) {
    const ClusterSpec& home = cluster_of_name(at, name);
    check_name(at, without_cluster(name), "topic");
    add_topic(at, name, static_cast<int32_t>(settings_in_effect(home).integer("num.partitions")));
    names_.at(name).declared = false;
    undeclared_topics_.emplace_back(name, at.place);
  }
  require(at, name, {Kind::topic}, "topic");
  if (use == TopicUse::made_on_demand) names_.at(name).declared = true;
  return name;
}

int32_t ScenarioBuilder::use_partition(const Origin& at, const std::string& topic, int64_t number) {
  const auto index = static_cast<int32_t>(at.within(number, 0, limits::partitions));
  auto& highest = highest_partitions_.try_emplace(topic, index, at).first->second;
  if (index > highest.first) highest = {index, at};
  return index;
}

void ScenarioBuilder::check_uses() {
  for (const auto& [topic, highest] : std::exchange(highest_partitions_, {})) {
    static_cast<void>(partition(highest.second, PartitionName{topic, highest.first}.text()));
  }
  std::vector<std::string_view> declared = names_of({Kind::topic});
  std::erase_if(declared, [&](std::string_view name) { return !find(name)->declared; });
  for (const auto& [name, place] : undeclared_topics_) {
    const protocol::Settings& broker = scenario.find_cluster(cluster_of(name))->settings;
    if (find(name)->declared || declared.empty() || broker.is_stated("auto.create.topics.enable")) continue;
    if (constexpr size_t edits_in_a_slip = 2; nearest(name, declared, edits_in_a_slip).empty()) {
      warn(place,
           fmt::format("topic {} is not declared, so the brokers create it with their defaults", in_quotes(name)));
      continue;
    }
    throw BadInput(
        place, fmt::format("unknown topic {}{} (to leave its creation to the brokers, state auto.create.topics.enable)",
                           in_quotes(name), suggestion(name, declared)));
  }
}

std::optional<PartitionName> ScenarioBuilder::find_partition(std::string_view text) const {
  const auto numbered = split_number(text);
  if (!numbered || !is(numbered->first, {Kind::topic})) return std::nullopt;
  if (numbered->second >= find(numbered->first)->partitions) return std::nullopt;
  return PartitionName{numbered->first, static_cast<int32_t>(numbered->second)};
}

PartitionName ScenarioBuilder::partition(const Origin& at, std::string_view text) const {
  if (std::optional<PartitionName> found = find_partition(text)) return *found;
  const auto numbered = split_number(text);
  if (is(text, {Kind::topic}))
    at.refuse(fmt::format("{} is a topic, not a partition; did you mean '{}-0'?", in_quotes(text), text));
  if (!numbered) at.refuse(in_quotes(text) + " is not a partition such as orders-0");
  const auto& [topic, index] = *numbered;
  const std::vector<std::string_view> topics = names_of({Kind::topic});
  if (const std::string_view near = nearest(topic, topics); find(topic) == nullptr && !near.empty()) {
    at.refuse(fmt::format("unknown partition {}; did you mean '{}-{}'?", in_quotes(text), near, index));
  }
  require(at, topic, {Kind::topic}, "topic");
  at.refuse(fmt::format("unknown partition {}; the last one is '{}-{}'", in_quotes(text), topic,
                        find(topic)->partitions - 1));
}

protocol::Rules ScenarioBuilder::with_bugs(protocol::Rules rules) const {
  for (const BugSwitch& bug : scenario.bugs) rules.set_bug(*protocol::find_bug(bug.id), bug.present);
  return rules;
}

}  // namespace klamm::scenarios
