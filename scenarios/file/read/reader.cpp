// Reads the top level of a scenario file, and applies its `fix` and the command line's overrides.
#include "scenarios/file/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "protocol/settings/definitions.h"
#include "protocol/settings/replica_selector.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/model/group_protocol.h"
#include "scenarios/model/limits.h"
#include "scenarios/model/secrets.h"
#include "scenarios/programs/command.h"
#include "scenarios/programs/installed.h"
#include "scenarios/real/installed.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

// As in Docker Compose, a top-level key that starts with x- is there only to hold anchors.
Node without_anchor_blocks(Node root) {
  for (size_t position = root.keys.size(); position-- > 0;) {
    if (root.keys[position].scalar.starts_with("x-")) root.erase_entry(position);
  }
  return root;
}

void read_bugs(const Node* node, const Overrides& overrides, Scenario& scenario) {
  const auto refuse_if_real = [&](const Origin& at, const protocol::Bug& bug) {
    if (!overrides.real_kafka) return;
    at.fail(
        fmt::format("{} cannot be switched on real brokers, which have the bugs of their release; leave out {}, and "
                    "give --real-kafka a release that has the bug, or its cure",
                    bug.id, overrides.bugs.empty() ? "'bugs'" : "'bugs' and --bug"));
  };
  for (const auto& [id, present] : entries_of(node)) {
    const protocol::Bug& bug = bug_named(id, id.scalar);
    refuse_if_real(id, bug);
    if (std::ranges::count(scenario.bugs, bug.id, &BugSwitch::id) > 0) id.fail("duplicate key " + in_quotes(id.scalar));
    switch_bug(scenario, bug, present.flag());
  }
  for (const std::string& text : overrides.bugs) {
    const size_t equals = text.find('=');
    const protocol::Bug& bug = bug_named(Origin{"--bug"}, text.substr(0, equals));
    refuse_if_real(Origin{"--bug"}, bug);
    switch_bug(scenario, bug,
               equals == std::string::npos || as_value(SourceText{"--bug", text.substr(equals + 1)}).flag());
  }
}

SettingOverride parse_override(std::string_view text) {
  const size_t equals = text.find('=');
  const size_t colon = text.substr(0, equals).find(':');
  if (equals == std::string_view::npos || colon == std::string_view::npos || colon == 0) {
    throw BadInput({"--set"},
                   "expected TARGET:KEY=VALUE, as in shop:acks=1; TARGET is 'cluster', a topic, a client or a group");
  }
  return {.place = {"--set"},
          .target = std::string{trim(text.substr(0, colon))},
          .key = lower_case(trim(text.substr(colon + 1, equals - colon - 1))),
          .value = std::string{text.substr(equals + 1)}};
}

void check_overrides_found_targets(const ScenarioBuilder& builder) {
  using Kind = Named::Kind;
  std::vector<std::string_view> targets = builder.names_of({Kind::producer, Kind::consumer, Kind::mirror});
  for (const TopicSpec& topic : builder.scenario.topics) targets.emplace_back(topic.name);
  targets.insert(targets.end(), {"cluster", "controllers"});
  for (const SettingOverride& override : builder.overrides) {
    if (override.found_target) continue;
    if (builder.scenario.find_database(override.target) != nullptr)
      throw BadInput(override.place, in_quotes(override.target) + " is a database; its settings go under its 'config'");
    if (builder.scenario.find_program(override.target) != nullptr) {
      throw BadInput(override.place,
                     in_quotes(override.target) + " is a program, and has its own way to take settings");
    }
    throw BadInput(override.place, fmt::format("{} has no target {}{}", builder.scenario.place.file,
                                               in_quotes(override.target), suggestion(override.target, targets)));
  }
}

StartUpSpec read_start_up(const Fields& fields) {
  const Node& seed = fields.need("seed");
  StartUpSpec start_up{.seed = seed.parsed(parse_seed, seed.word())};
  if (const Node* least = fields.find("at_least")) start_up.at_least = least->duration();
  if (const Node* most = fields.find("at_most")) start_up.at_most = most->duration();
  return start_up;
}

void read_heading(const Fields& fields, const Overrides& overrides, ScenarioBuilder& builder) {
  Scenario& scenario = builder.scenario;
  if (const Node* format = fields.find("format"); format != nullptr && format->integer() != 1) {
    format->refuse(fmt::format("format {} is not supported; this Klamm reads format 1", format->integer()));
  }
  if (const Node* name = fields.find("name")) {
    scenario.name = name->word();
    name->check_limit(scenario.name.size(), limits::name_length, "bytes");
  }
  if (const Node* about = fields.find("about"); about != nullptr && !about->is_null())
    scenario.about = trim(about->text());
  if (const Node* kafka = fields.find("kafka")) scenario.kafka = release_named(*kafka, kafka->word());
  if (overrides.kafka) scenario.kafka = release_named(Origin{"--kafka"}, *overrides.kafka);
  if (overrides.real_kafka) {
    if (overrides.kafka) throw BadInput({"--kafka"}, "with --real-kafka the release is that of its jars");
    scenario.kafka = release_of(builder.real.emplace(find_real_kafka(*overrides.real_kafka)));
  }
  read_bugs(fields.find("bugs"), overrides, scenario);
  if (const Node* seed = fields.find("seed")) scenario.seed = seed->parsed(parse_seed, seed->word());
  if (const Node* start_up = fields.find("start_up")) scenario.start_up = read_start_up({*start_up, keys::start_up});
  if (const Node* until = fields.find("until")) scenario.until = until->duration();
  if (const Node* settle = fields.find("settle")) scenario.settle = settle->duration();
}

void read_surroundings(ScenarioBuilder& builder, const Node& root, const Fields& fields) {
  Scenario& scenario = builder.scenario;
  if (const Node* network = fields.find("network")) {
    const Fields link{*network, keys::network};
    if (const Node* latency = link.find("latency")) scenario.network.latency = latency->duration();
    if (const Node* jitter = link.find("jitter")) scenario.network.jitter = jitter->duration();
  }
  if (const Node* registry = fields.find("registry"))
    scenario.registry = Fields{*registry, keys::registry}.need("compatibility").choice(spellings::compatibilities);
  const Node* clusters = fields.one_of({"cluster", "clusters"});
  if (fields.find("clusters") == nullptr) {
    return read_cluster(builder, clusters != nullptr ? *clusters : Node{root.source, root.line, root.column}, "");
  }
  if (clusters->entries().empty()) clusters->refuse("name at least one cluster");
  clusters->check_limit(clusters->keys.size(), limits::clusters, "clusters");
  for (const auto& [name, cluster] : clusters->entries()) {
    check_name(name, name.scalar, "cluster");
    read_cluster(builder, cluster, name.scalar);
  }
}

void read_steps(ScenarioBuilder& builder, const Node& node, std::vector<Step>& steps) {
  node.check_limit(node.list().size(), limits::steps, "steps");
  sim::Duration elapsed{};
  for (const Node& item : node.list()) {
    const Step& step = steps.emplace_back(read_step(builder, item));
    elapsed = std::max(elapsed, step.at.value_or(elapsed)) + step.after.value_or(sim::Duration{}) + step.skipped();
    if (elapsed > limits::time) item.fail("the steps take longer than the limit of " + duration_text(limits::time));
  }
}

void warn_of_clients_never_started(ScenarioBuilder& builder) {
  const Scenario& scenario = builder.scenario;
  const auto may_start = [](const Step& step) { return step.verb->has(VerbRow::starts_host); };
  if (builder.served || scenario.any_step(may_start)) return;
  const auto warn = [&](const auto& clients) {
    for (const ClientSpec& client : clients) {
      if (!client.start) builder.warn(client.place, client.name + " has 'start: manual', and no step starts it");
    }
  };
  warn(scenario.producers);
  warn(scenario.consumers);
  warn(scenario.mirrors);
  warn(scenario.programs);
  warn(scenario.callers);
}

// Consumers would read from leaders, and the run would pass for one with followers. An upgrade may bring the setting.
void check_follower_fetching(const ScenarioBuilder& builder) {
  const protocol::Definition& selector = *protocol::find_definition(protocol::Scope::broker, "replica.selector.class");
  const protocol::Release release = builder.scenario.kafka;
  if (builder.newest_release() >= selector.added_in) return;
  for (const ClusterSpec& cluster : builder.scenario.clusters) {
    for (const auto& [name, value] : cluster.other_settings) {
      if (name != selector.name || value != protocol::rack_aware_selector) continue;
      throw BadInput(cluster.place,
                     fmt::format("{}: fetching from followers needs Kafka {}.{}, and this is {}", name,
                                 selector.added_in.major_number, selector.added_in.minor_number, release.name()));
    }
  }
}

ScenarioBuilder read_tree(const Node& root, const Overrides& overrides) {
  const Fields fields{root, keys::scenario};
  ScenarioBuilder builder;
  Scenario& scenario = builder.scenario;
  builder.served = overrides.served;
  scenario.place = root.place();
  scenario.name = std::filesystem::path{root.source->name}.stem();
  for (const std::string& text : overrides.settings) builder.overrides.push_back(parse_override(text));
  read_heading(fields, overrides, builder);
  read_surroundings(builder, root, fields);
  for (const auto& [name, topic] : entries_of(fields.find("topics")))
    add_topic(builder, name, read_topic(builder, name, Fields{topic, keys::topic}));
  for (const Node::Entry& entry : entries_of(fields.find("groups"))) read_group(builder, entry);
  add_overridden_groups(builder);
  for (const Node::Entry& entry : entries_of(fields.find("producers"))) read_producer(builder, entry);
  for (const Node::Entry& entry : entries_of(fields.find("consumers"))) read_consumer(builder, entry);
  for (const Node::Entry& entry : entries_of(fields.find("mirrors"))) read_mirror(builder, entry);
  for (const Node::Entry& entry : entries_of(fields.find("databases"))) read_database(builder, entry);
  for (const Node::Entry& entry : entries_of(fields.find("programs"))) read_program(builder, entry);
  for (const Node::Entry& entry : entries_of(fields.find("callers"))) read_caller(builder, entry);
  for (const Node::Entry& entry : entries_of(fields.find("checks"))) read_check(builder, entry);
  replace_passwords(scenario);
  if (const Node* steps = fields.find("steps")) read_steps(builder, *steps, scenario.steps);
  if (const Node* steps = fields.find("meanwhile")) read_steps(builder, *steps, scenario.meanwhile);
  for (const ConsumerSpec& consumer : scenario.consumers) check_group_protocol(builder, consumer);
  for (const MirrorSpec& mirror : scenario.mirrors) check_group_protocol(builder, mirror);
  builder.check_uses();
  for (const GroupSpec& group : scenario.groups) require_group_in_use(builder, Origin{group.place}, group.name);
  check_host_names(builder);
  check_share_groups(builder);
  check_follower_fetching(builder);
  warn_of_clients_never_started(builder);
  if (const Node* faults = fields.find("faults")) scenario.faults = read_faults(builder, *faults);
  advertise_for_moves(scenario);
  if (const Node* expect = fields.find("expect")) scenario.expect = read_expectations(builder, *expect);
  check_overrides_found_targets(builder);
  return builder;
}

// A topic that a fix adds and nothing uses is a misspelling of one that it meant to change.
void check_added_topics(const Scenario& fixed, const Node* plain_topics) {
  std::vector<std::string_view> plain;
  for (const auto& [name, topic] : entries_of(plain_topics)) plain.emplace_back(name.scalar);
  std::set<std::string, std::less<>> used(plain.begin(), plain.end());
  for (const ProducerSpec& producer : fixed.producers) used.insert(producer.topic);
  for (const ConsumerSpec& consumer : fixed.consumers) {
    for (const std::string& topic : consumer.topics) used.insert({topic, topic + ".DLT"});
    for (const PartitionName& partition : consumer.assign) used.insert({partition.topic, partition.topic + ".DLT"});
    used.insert({consumer.on_error.topic, consumer.output ? consumer.output->topic : ""});
  }
  for (const MirrorSpec& mirror : fixed.mirrors) {
    for (const std::string& topic : mirror.topics)
      used.insert({in_cluster(mirror.cluster, topic), in_cluster(mirror.to, topic)});
  }
  // Nothing says which topics a program uses.
  if (!fixed.programs.empty()) return;
  for (const TopicSpec& topic : fixed.topics) {
    if (used.contains(topic.name)) continue;
    throw BadInput(topic.place, fmt::format("the fix adds topic {}, which no client uses{}", in_quotes(topic.name),
                                            suggestion(topic.name, plain)));
  }
}

ScenarioBuilder read_fixed(const Node& root, const Overrides& overrides) {
  const Fields fields{root, keys::scenario};
  const Node& fix = fields.need("fix");
  if (const Node* nested = Fields{fix, keys::scenario}.find("fix")) nested->fail("a fix cannot have a fix of its own");
  ScenarioBuilder builder = read_tree(merged_with_fix(root, fix), overrides);
  check_added_topics(builder.scenario, fields.find("topics"));
  return builder;
}

// A slip in the fix shows at once, not on the day it is used. The overrides need not suit it.
void check_fix(const Node& root, const Overrides& overrides) {
  try {
    read_fixed(root, overrides);
  } catch (const BadInput&) {
    read_fixed(root, {});
  }
}

void check_programs(const Scenario& scenario, const Overrides& overrides) {
  if (scenario.executes() && !overrides.allow_exec) {
    throw BadInput(place_of_execution(scenario),
                   "this file runs real programs, with your rights; if you trust it, pass "
                   "--allow-exec to 'klamm run' or 'klamm fuzz'");
  }
  if (overrides.served || !overrides.looks_for_programs) return;
  for (const ProgramSpec& program : scenario.programs) static_cast<void>(executable_of(program));
  for (const CheckSpec& check : scenario.checks) static_cast<void>(executable_of(check));
  for (const DatabaseSpec& database : scenario.databases) {
    static_cast<void>(server_of(database));
    for (const std::string& file : database.init) static_cast<void>(read_init_file(database, file));
  }
}

}  // namespace

ParsedScenario read_scenario(std::string_view text, const std::string& file, const Overrides& overrides) {
  if (std::ssize(text) > limits::file_bytes) {
    throw BadInput({file, 1, 1}, fmt::format("the file is past the limit of {} MiB", limits::file_bytes >> 20));
  }
  const SourceText source{file, text};
  const Node root = without_anchor_blocks(parse_document(source));
  const Node* fix = Fields{root, keys::scenario}.find("fix");
  const bool has_fix = fix != nullptr && !fix->is_null();
  ScenarioBuilder builder = has_fix && overrides.fixed ? read_fixed(root, overrides) : read_tree(root, overrides);
  if (has_fix && !overrides.fixed) check_fix(root, overrides);
  check_programs(builder.scenario, overrides);

  ParsedScenario reading{std::move(builder.scenario), has_fix, std::move(builder.warnings), overrides};
  reading.applied.fixed = has_fix && overrides.fixed;
  reading.applied.allow_exec = reading.scenario.executes();
  reading.applied.settings.clear();
  for (size_t i = 0; i < overrides.settings.size(); ++i) {
    if (builder.overrides[i].took_effect) reading.applied.settings.push_back(overrides.settings[i]);
  }
  return reading;
}

}  // namespace klamm::scenarios
