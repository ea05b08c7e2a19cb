#include "audit/setup.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/clients.h"
#include "audit/faults.h"
#include "clients/consumer/consumer_config.h"
#include "protocol/settings/definitions.h"
#include "scenarios/model/group_protocol.h"
#include "scenarios/model/in_effect.h"
#include "scenarios/model/limits.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using protocol::Release;
using protocol::Scope;
using protocol::Settings;

constexpr int32_t usual_brokers = 3;
constexpr int32_t most_brokers = 6;  // a fault reaches no further
constexpr size_t most_setups = 500;
constexpr Release last_with_zookeeper{3, 9};

Release cluster_release(Statements& statements, const Cluster& cluster) {
  if (cluster.kafka) return *cluster.kafka;
  const Release release = cluster.zookeeper.value_or(false) ? last_with_zookeeper : protocol::default_release;
  statements.assume(fmt::format("The brokers run Kafka {}; --kafka states another release.", release.name()));
  return release;
}

// No fault of the battery reaches an object store, and a topic's files may come without its brokers'.
Settings without_tiering(Statements& statements, Settings settings) {
  const std::string_view name =
      settings.scope() == Scope::topic ? protocol::topic_tiering_switch : protocol::cluster_tiering_switch;
  if (settings.flag(name)) statements.assume("Tiered storage is left out: every record stays on the brokers' disks.");
  settings.unset(name);
  return settings;
}

Settings node_settings(Statements& statements, Release release, const Config& config, const Config& implied) {
  Settings settings = without_tiering(statements, settings_in(statements, Scope::broker, release, config));
  for (const auto& [name, value] : implied) {
    if (settings.is_stated(name) || !settings.exists(name) || settings.text(name) == value.text) continue;
    settings.set(name, value.text);
    statements.assume(
        fmt::format("{} is {}, as the image or the operator of {} has it.", name, value.text, value.place.file));
  }
  return settings;
}

// As far as it tells whose settings count.
scenarios::ClusterSpec spec_of(const Setup& setup) {
  using protocol::Rule;
  scenarios::ClusterSpec spec{.settings = setup.broker,
                              .rules = protocol::Rules{setup.broker.release()},
                              .controller_settings = setup.controller,
                              .features = setup.features};
  if (setup.zookeeper) spec.rules.set(Rule::zookeeper, *setup.zookeeper);
  spec.rules.set(Rule::eligible_leader_replicas,
                 level_of(spec, *protocol::feature_behind(Rule::eligible_leader_replicas)) > 0);
  return spec;
}

// Less those that make no difference to a run, or that another release than the files' own lacks.
void take_features(Statements& statements, const Config& features, Setup& setup) {
  const Release release = setup.broker.release();
  for (const auto& [name, level] : features) {
    const protocol::Feature* feature = protocol::find_feature(name);
    if (name != protocol::metadata_version_feature) {
      if (feature != nullptr && feature->is_modelled() && feature->added_in <= release)
        setup.features[name] = level.text;
    } else if (protocol::find_metadata_version(level.text, release) != nullptr) {
      setup.features[name] = level.text;
    } else {
      statements.doubt(level.place,
                       fmt::format("Kafka {} has no metadata version {}; --kafka states the brokers' release",
                                   release.name(), in_quotes(level.text)));
    }
  }
}

Setup cluster_setup(Statements& statements, const Cluster& cluster, std::optional<Release> kafka) {
  const Release release = kafka ? *kafka : cluster_release(statements, cluster);
  Setup setup{.cluster = &cluster,
              .broker = node_settings(statements, release, cluster.config, cluster.implied),
              .brokers = std::max(cluster.brokers.value_or(0), cluster.has_more_brokers ? usual_brokers : 1),
              .ephemeral = cluster.ephemeral};
  // Only from 2.8 to 3.9 is there a choice.
  const bool may_be_kraft = setup.broker.exists("broker.session.timeout.ms");
  if (may_be_kraft && setup.broker.exists("zookeeper.session.timeout.ms"))
    setup.zookeeper = cluster.controller ? false : cluster.zookeeper;
  if (spec_of(setup).rules.has(protocol::Rule::zookeeper)) return setup;
  if (cluster.controller) setup.controller = node_settings(statements, release, *cluster.controller, cluster.implied);
  take_features(statements, cluster.features, setup);
  return setup;
}

// A time that no run reaches, or a size that its records do not, makes no difference between topics.
std::string likeness_of(const Setup& setup) {
  constexpr sim::Duration longest_run = consumer_absence + 2 * longest_outage;
  constexpr int64_t most_bytes_sent = 10 << 20;
  constexpr int64_t largest_batch = 100'000;
  std::string key = std::to_string(setup.replicas);
  const Settings settings = setup.topic_in_effect();
  for (const protocol::Definition* definition : protocol::definitions(Scope::topic)) {
    const std::string_view name = definition->name;
    const int64_t number = settings.integer(name);
    const bool is_out_of_reach =
        name == "compression.type" || name.starts_with("local.") || name.starts_with("remote.") ||
        (name.ends_with(".ms") && settings.duration(name) > longest_run) ||
        (name.ends_with(".bytes") &&
         (number < 0 || number > (name.starts_with("max.") ? largest_batch : most_bytes_sent)));
    key.append("|").append(is_out_of_reach ? "" : settings.text(name));
  }
  return key;
}

int32_t default_replicas_of(const Settings& node) {
  return static_cast<int32_t>(node.integer("default.replication.factor"));
}

bool hides_default_replicas(const Cluster& cluster) {
  return !cluster.config.contains("default.replication.factor") && !cluster.nodes.empty() &&
         std::ranges::all_of(cluster.nodes, &NodeStatement::is_partial);
}

void suppose_usual_replicas(Statements& statements, Setup& setup, const std::string& file) {
  const auto minimum = static_cast<int32_t>(setup.topic_in_effect().integer("min.insync.replicas"));
  setup.replicas = std::max(usual_brokers, minimum);
  if (!setup.cluster->has_more_brokers) setup.replicas = std::min(setup.replicas, setup.brokers);
  setup.has_default_replicas = false;
  statements.assume(fmt::format("The topics have {}, which {} does not show; 'kafka-topics --describe' does.",
                                counted(setup.replicas, "replica"), file));
}

// For a cluster whose files name no topic that holds data.
std::vector<Setup> supplied_topics(Statements& statements, const Setup& base) {
  std::vector<Setup> setups{base};
  Setup& first = setups.front();
  first.topics = {"topic"};
  first.topic = Settings{Scope::topic, base.broker.release()};
  if (!base.cluster->is_described()) {
    first.replicas = usual_brokers;
    first.topic.set("min.insync.replicas", "2");
    statements.assume("The topic is a safe one: 3 replicas and min.insync.replicas=2.");
    return setups;
  }
  if (hides_default_replicas(*base.cluster)) {
    suppose_usual_replicas(statements, first, base.cluster->place.file);
    return setups;
  }
  first.has_default_replicas = true;
  first.replicas = default_replicas_of(scenarios::settings_in_effect(spec_of(base)));
  const int64_t minimum = first.topic_in_effect().integer("min.insync.replicas");
  statements.assume(fmt::format(
      "Topics have the brokers' defaults: {} and min.insync.replicas={}{}.", counted(first.replicas, "replica"),
      minimum, minimum == base.broker.integer("min.insync.replicas") ? "" : ", which is the controller's"));
  if (base.controller && default_replicas_of(*base.controller) != first.replicas) {
    Setup& created = setups.emplace_back(Setup{first});
    created.topics = {"created"};
    created.replicas = default_replicas_of(*base.controller);
    statements.assume(fmt::format("A topic that is created without a count has the controller's default of {}.",
                                  counted(created.replicas, "replica")));
  }
  return setups;
}

void check_replicas(const Setup& setup, const Place& place) {
  const bool may_have_more = setup.cluster->has_more_brokers;
  if (setup.replicas <= (may_have_more ? scenarios::limits::replicas : setup.brokers)) return;
  const std::string subject = setup.stated_topics.empty()
                                  ? "default.replication.factor asks for"
                                  : fmt::format("topic {} has", in_quotes(setup.topics.front()));
  throw BadInput(place, fmt::format("{} {} replicas, {}", subject, setup.replicas,
                                    may_have_more ? fmt::format("past the limit of {}", scenarios::limits::replicas)
                                                  : "but the cluster has " + counted(setup.brokers, "broker")));
}

// The brokers' default, where a file gives it and the topic's own settings do not speak against it.
void suppose_replicas(Statements& statements, Setup& setup, const TopicStatement& topic) {
  const int64_t minimum = setup.topic_in_effect().integer("min.insync.replicas");
  if (setup.cluster->config.contains("default.replication.factor") && setup.replicas >= minimum) {
    return statements.assume(
        fmt::format("The topics of {} have the default of {}; 'kafka-topics --describe' shows their own.",
                    topic.place.file, counted(setup.replicas, "replica")));
  }
  suppose_usual_replicas(statements, setup, topic.place.file);
  // With a higher minimum, a topic that takes writes has more than one.
  if (minimum > 1) return;
  statements.doubts_of_a_pass.add(Place{topic.place.file}.describe(
      "this does not show the topics' replicas, which may be 1; add the output of 'kafka-topics --describe'"));
}

std::vector<Setup> topic_setups(Statements& statements, const Setup& base) {
  const Cluster& cluster = *base.cluster;
  std::vector<Setup> setups;
  if (std::ranges::all_of(cluster.topics, &TopicStatement::is_internal)) setups = supplied_topics(statements, base);
  for (const Setup& setup : setups) check_replicas(setup, cluster.place);
  if (!cluster.topics.empty() && !cluster.is_described())
    statements.assume("The brokers have Kafka's default settings.");
  std::map<std::pair<bool, std::string>, size_t> positions;
  for (const TopicStatement& topic : cluster.topics) {
    Setup setup = base;
    setup.topics = {topic.name};
    setup.stated_topics = {&topic};
    setup.has_default_replicas = !topic.replicas;
    // CreateTopics without a count is answered by the controller.
    setup.replicas = topic.replicas.value_or(default_replicas_of(base.controller.value_or(base.broker)));
    setup.topic =
        without_tiering(statements, settings_in(statements, Scope::topic, base.broker.release(), topic.config));
    if (!topic.replicas && topic.exists) {
      suppose_replicas(statements, setup, topic);
    } else if (!topic.replicas && (!cluster.is_described() || hides_default_replicas(cluster))) {
      setup.replicas = usual_brokers;
      statements.assume("A topic that leaves its replicas to the cluster gets 3.");
    }
    check_replicas(setup, topic.place);
    const auto [position, is_new] = positions.emplace(std::pair{topic.is_internal, likeness_of(setup)}, setups.size());
    if (is_new) {
      setups.push_back(std::move(setup));
      continue;
    }
    Setup& alike = setups[position->second];
    alike.topics.push_back(topic.name);
    alike.stated_topics.push_back(&topic);
    alike.has_default_replicas = alike.has_default_replicas || setup.has_default_replicas;
  }
  return setups;
}

void settle_broker_count(Statements& statements, const Cluster& cluster, std::vector<Setup>& setups) {
  const Setup& any = setups.front();
  int64_t needed = 0;
  for (const Setup& setup : setups) needed = std::max<int64_t>(needed, setup.replicas);
  for (const char* name : {"offsets.topic.replication.factor", "transaction.state.log.replication.factor"}) {
    if (any.broker.is_stated(name))
      needed = std::max(needed, std::min(any.broker.integer(name), scenarios::limits::replicas));
  }
  const auto known =
      static_cast<int32_t>(cluster.has_more_brokers ? std::max<int64_t>(any.brokers, needed) : any.brokers);
  const auto brokers = static_cast<int32_t>(std::min<int64_t>(known, std::max<int64_t>(most_brokers, needed)));
  if (cluster.has_more_brokers) statements.assume(fmt::format("There are {} brokers.", known));
  if (brokers < known) statements.assume(fmt::format("{} brokers stand for all {}.", brokers, known));
  for (Setup& setup : setups) {
    setup.brokers = brokers;
    // Unless they are stated, a run would lower these to fit.
    for (const char* name : {"offsets.topic.replication.factor", "transaction.state.log.replication.factor",
                             "transaction.state.log.min.isr"}) {
      if (brokers < usual_brokers && setup.broker.exists(name))
        setup.broker.set(name, std::string{setup.broker.text(name)});
    }
  }
}

void check_group_protocol(const Setup& base, const Consumer& consumer) {
  if (!clients::asks_for_consumer_protocol(consumer.settings)) return;
  if (const std::string lack = scenarios::lack_of_consumer_protocol(spec_of(base)); !lack.empty())
    throw BadInput(consumer.stated.front()->place, "this consumer could not join: " + lack);
}

}  // namespace

std::string Client::library() const { return is_librdkafka() ? "librdkafka" : "java " + settings.release().name(); }

bool Setup::has_eligible_leaders() const { return spec_of(*this).rules.has(protocol::Rule::eligible_leader_replicas); }

Settings Setup::topic_in_effect() const {
  Settings settings = Settings::topic_defaults(scenarios::settings_in_effect(spec_of(*this)));
  settings.merge(topic);
  return settings;
}

std::vector<Setup> setups_of(Statements& statements, const std::vector<Cluster>& clusters, std::optional<Release> kafka,
                             std::optional<Release> java) {
  std::vector<Setup> setups;
  for (const Cluster& cluster : clusters) {
    const Setup base = cluster_setup(statements, cluster, kafka);
    std::vector<Setup> kinds = topic_setups(statements, base);
    settle_broker_count(statements, cluster, kinds);
    const std::vector<ClientPair> pairs = client_pairs(statements, base.broker.release(), java);
    for (const ClientPair& pair : pairs) check_group_protocol(base, pair.consumer);
    if (setups.size() + kinds.size() * pairs.size() > most_setups) {
      throw BadInput({"klamm audit"}, fmt::format("the kinds of topic and pairs of clients make more combinations than "
                                                  "the limit of {}; audit fewer files at once",
                                                  most_setups));
    }
    for (const Setup& kind : kinds) {
      if (!kind.stated_topics.empty() && kind.stated_topics.front()->is_internal) {
        static_cast<ClientPair&>(setups.emplace_back(kind)) = framework_pair(base.broker.release());
        continue;
      }
      for (const ClientPair& pair : pairs) static_cast<ClientPair&>(setups.emplace_back(kind)) = pair;
    }
  }
  return setups;
}

}  // namespace klamm::audit
