#include "audit/setup.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/clients.h"
#include "audit/faults.h"
#include "audit/read/lines.h"
#include "protocol/settings/definitions.h"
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

// Where two files disagree, the first counts, if it does not matter.
void merge_config(Statements& statements, Config& into, const Config& other) {
  for (const auto& [name, value] : other) {
    const auto [first, is_new] = into.emplace(name, value);
    if (is_new || first->second.text == value.text) continue;
    const std::string cause = fmt::format("{} has {}={}", first->second.place.file, name, first->second.text);
    if (matters(name)) {
      statements.doubt(value.place, cause + ", and Klamm cannot tell which is in effect");
    } else {
      statements.warn(value.place, cause + ", which Klamm takes");
    }
  }
}

ClusterStatement merged_cluster(Statements& statements) {
  ClusterStatement merged{.place = {statements.files.front(), 1, 1}, .has_more_brokers = true};
  for (const ClusterStatement& cluster : statements.clusters) {
    merge_config(statements, merged.config, cluster.config);
    if (cluster.brokers && merged.has_more_brokers && (!cluster.has_more_brokers || cluster.brokers > merged.brokers)) {
      merged.brokers = cluster.brokers;
      merged.has_more_brokers = cluster.has_more_brokers;
    }
    merged.implied.insert(cluster.implied.begin(), cluster.implied.end());
    if (cluster.controller)
      merge_config(statements, merged.controller ? *merged.controller : merged.controller.emplace(),
                   *cluster.controller);
    if (cluster.controller || !cluster.config.empty()) merged.place = cluster.place;
    if (!merged.kafka) merged.kafka = cluster.kafka;
    if (!merged.zookeeper) merged.zookeeper = cluster.zookeeper;
    merged.ephemeral = merged.ephemeral || cluster.ephemeral;
  }
  return merged;
}

// Kafka's own topics are not audited, but where they are listed they show how many copies they really have.
std::vector<TopicStatement> merged_topics(Statements& statements, ClusterStatement& cluster) {
  std::vector<TopicStatement> topics;
  std::map<std::string, size_t> positions;
  for (const TopicStatement& topic : statements.topics) {
    if (topic.name == "__consumer_offsets" || topic.name == "__transaction_state") {
      const char* setting = topic.name == "__consumer_offsets" ? "offsets.topic.replication.factor"
                                                               : "transaction.state.log.replication.factor";
      if (topic.replicas) cluster.config[setting] = {std::to_string(*topic.replicas), topic.place};
    } else if (const auto [position, is_new] = positions.emplace(topic.name, topics.size()); is_new) {
      topics.push_back(topic);
    } else {
      TopicStatement& first = topics[position->second];
      merge_config(statements, first.config, topic.config);
      if (first.replicas && topic.replicas && first.replicas != topic.replicas)
        statements.doubt(topic.place, fmt::format("{} gives this topic other replicas", first.place.file));
      if (!first.replicas) first.replicas = topic.replicas;
    }
  }
  return topics;
}

Release cluster_release(Statements& statements, const ClusterStatement& cluster) {
  if (cluster.kafka) return *cluster.kafka;
  const Release release = cluster.zookeeper.value_or(false) ? last_with_zookeeper : protocol::default_release;
  statements.assume(fmt::format("The brokers run Kafka {}; --kafka states another release.", release.name()));
  return release;
}

// A controller that is no broker goes by its own settings, and a run has only one set of them.
void compare_with_controller(Statements& statements, const ClusterStatement& cluster, const Settings& broker) {
  if (!cluster.controller) return;
  const Settings controller = settings_in(statements, Scope::broker, broker.release(), *cluster.controller);
  constexpr std::string_view feature = "eligible.leader.replicas.version";
  std::vector<std::string_view> names{"unclean.leader.election.enable", "broker.session.timeout.ms"};
  // With this feature the controller makes its own value that of the cluster.
  if (broker.exists(feature) && broker.integer(feature) > 0) names.emplace_back("min.insync.replicas");
  for (const std::string_view name : names) {
    if (controller.text(name) == broker.text(name)) continue;
    statements.doubt(
        cluster.place,
        fmt::format("the controller has {}={} and the brokers {}; the controller's counts, so give both the same", name,
                    controller.text(name), broker.text(name)));
  }
}

Setup cluster_setup(Statements& statements, const ClusterStatement& cluster) {
  const Release release = cluster_release(statements, cluster);
  Setup setup{.broker = settings_in(statements, Scope::broker, release, cluster.config),
              .brokers = std::max(cluster.brokers.value_or(0), cluster.has_more_brokers ? usual_brokers : 1),
              .ephemeral = cluster.ephemeral};
  for (const auto& [name, value] : cluster.implied) {
    if (setup.broker.is_stated(name) || !setup.broker.exists(name) || setup.broker.text(name) == value.text) continue;
    setup.broker.set(name, value.text);
    statements.assume(
        fmt::format("{} is {}, as the image or the operator of {} has it.", name, value.text, value.place.file));
  }
  compare_with_controller(statements, cluster, setup.broker);
  // Only from 2.8 to 3.9 is there a choice.
  if (setup.broker.exists("zookeeper.session.timeout.ms") && setup.broker.exists("broker.session.timeout.ms"))
    setup.zookeeper = cluster.zookeeper;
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
        name == "compression.type" || (name.ends_with(".ms") && settings.duration(name) > longest_run) ||
        (name.ends_with(".bytes") &&
         (number < 0 || number > (name.starts_with("max.") ? largest_batch : most_bytes_sent)));
    key.append("|").append(is_out_of_reach ? "" : settings.text(name));
  }
  return key;
}

std::vector<Setup> topic_setups(Statements& statements, const Setup& base, const ClusterStatement& cluster,
                                std::vector<TopicStatement> topics) {
  const auto default_replicas = static_cast<int32_t>(base.broker.integer("default.replication.factor"));
  // CreateTopics without a count is answered by the controller.
  const auto created_replicas = static_cast<int32_t>(
      cluster.controller ? settings_in(statements, Scope::broker, base.broker.release(), *cluster.controller)
                               .integer("default.replication.factor")
                         : default_replicas);
  const bool describes_brokers = std::ranges::any_of(
      statements.clusters, [](const ClusterStatement& each) { return !each.has_more_brokers || !each.config.empty(); });
  if (topics.empty() && describes_brokers) {
    topics.push_back({.place = cluster.place, .name = "topic", .replicas = default_replicas});
    if (created_replicas != default_replicas) {
      topics.push_back({.place = cluster.place, .name = "created"});
      statements.assume(fmt::format("A topic that is created without a count has the controller's default of {}.",
                                    counted(created_replicas, "replica")));
    }
    statements.assume(fmt::format("Topics have the brokers' defaults: {} and min.insync.replicas={}.",
                                  counted(default_replicas, "replica"), base.broker.integer("min.insync.replicas")));
  } else if (topics.empty()) {
    topics.push_back({cluster.place, "topic", 1, usual_brokers, {{"min.insync.replicas", {"2"}}}});
    statements.assume("The topic is a safe one: 3 replicas and min.insync.replicas=2.");
  } else if (!describes_brokers) {
    statements.assume("The brokers have Kafka's default settings.");
  }
  std::vector<Setup> setups;
  std::map<std::string, size_t> positions;
  for (const TopicStatement& topic : topics) {
    Setup setup = base;
    setup.replicas = topic.replicas.value_or(created_replicas);
    setup.topic = settings_in(statements, Scope::topic, base.broker.release(), topic.config);
    if (setup.replicas > (cluster.has_more_brokers ? scenarios::limits::replicas : base.brokers)) {
      throw BadInput(topic.place, fmt::format("topic {} has {} replicas, {}", in_quotes(topic.name), setup.replicas,
                                              cluster.has_more_brokers
                                                  ? fmt::format("past the limit of {}", scenarios::limits::replicas)
                                                  : "but the cluster has " + counted(base.brokers, "broker")));
    }
    const auto [position, is_new] = positions.emplace(likeness_of(setup), setups.size());
    if (is_new) setups.push_back(std::move(setup));
    setups[position->second].topics.push_back(topic.name);
  }
  return setups;
}

void settle_broker_count(Statements& statements, const ClusterStatement& cluster, std::vector<Setup>& setups) {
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
    for (const char* name : {"offsets.topic.replication.factor", "transaction.state.log.replication.factor"}) {
      if (brokers < usual_brokers && !setup.broker.is_stated(name) && setup.broker.exists(name))
        setup.broker.set(name, std::to_string(usual_brokers));
    }
  }
}

}  // namespace

std::string Client::library() const { return is_librdkafka() ? "librdkafka" : "java " + settings.release().name(); }

Settings Setup::topic_in_effect() const {
  Settings settings = Settings::topic_defaults(broker);
  settings.merge(topic);
  return settings;
}

std::vector<Setup> setups_of(Statements& statements, std::optional<Release> kafka, std::optional<Release> java) {
  ClusterStatement cluster = merged_cluster(statements);
  if (kafka) cluster.kafka = kafka;
  std::vector<TopicStatement> topics = merged_topics(statements, cluster);
  const Setup base = cluster_setup(statements, cluster);
  std::vector<Setup> kinds = topic_setups(statements, base, cluster, std::move(topics));
  settle_broker_count(statements, cluster, kinds);
  const std::vector<ClientPair> pairs = client_pairs(statements, base.broker.release(), java);
  if (kinds.size() * pairs.size() > most_setups) {
    throw BadInput({"klamm audit"}, fmt::format("{} kinds of topic for {} pairs of clients are past the limit of {}; "
                                                "audit fewer files at once",
                                                kinds.size(), pairs.size(), most_setups));
  }
  std::vector<Setup> setups;
  for (const Setup& kind : kinds) {
    for (const ClientPair& pair : pairs) static_cast<ClientPair&>(setups.emplace_back(kind)) = pair;
  }
  return setups;
}

}  // namespace klamm::audit
