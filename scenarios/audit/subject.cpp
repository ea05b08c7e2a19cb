#include "scenarios/audit/subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/explain/words.h"
#include "protocol/settings/definitions.h"
#include "protocol/settings/words.h"
#include "scenarios/audit/clients.h"
#include "scenarios/script/limits.h"

namespace klamm::audit {
namespace {

using protocol::Release;
using protocol::Scope;
using protocol::Settings;

constexpr int32_t usual_brokers = 3;
constexpr int32_t most_brokers = 6;  // a fault reaches no further
constexpr size_t most_subjects = 500;
constexpr Release last_with_zookeeper{3, 9};

// Where two files disagree, the first counts.
void merge_config(Statements& statements, Config& into, const Config& other) {
  for (const auto& [name, value] : other) {
    const auto [first, is_new] = into.emplace(name, value);
    if (is_new || first->second.text == value.text) continue;
    statements.warn(value.place,
                    fmt::format("{} has {}={}, which Klamm takes", first->second.place.file, name, first->second.text));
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
        statements.warn(topic.place, fmt::format("{} has other replicas, which Klamm takes", first.place.file));
      if (!first.replicas) first.replicas = topic.replicas;
    }
  }
  return topics;
}

Settings settings_in(Statements& statements, Scope scope, Release release, const Config& config) {
  Settings settings{scope, release};
  for (const auto& [name, value] : config) state(statements, settings, name, value);
  return settings;
}

Release cluster_release(Statements& statements, const ClusterStatement& cluster, const SubjectOptions& options) {
  if (options.kafka || cluster.kafka) return options.kafka ? *options.kafka : *cluster.kafka;
  const Release release = cluster.zookeeper.value_or(false) ? last_with_zookeeper : protocol::default_release;
  statements.assume(fmt::format("The brokers run Kafka {}; --kafka states another release.", release.name()));
  return release;
}

Subject cluster_subject(Statements& statements, const ClusterStatement& cluster, const SubjectOptions& options) {
  const Release release = cluster_release(statements, cluster, options);
  Subject subject{.broker = settings_in(statements, Scope::broker, release, cluster.config),
                  .brokers = std::max(cluster.brokers.value_or(0), cluster.has_more_brokers ? usual_brokers : 1),
                  .ephemeral = cluster.ephemeral};
  // Only from 2.8 to 3.9 is there a choice.
  if (subject.broker.exists("zookeeper.session.timeout.ms") && subject.broker.exists("broker.session.timeout.ms"))
    subject.zookeeper = cluster.zookeeper;
  return subject;
}

// A time that no run reaches, or a size that its records do not, makes no difference between topics.
std::string likeness_of(const Subject& subject, sim::Duration longest_run) {
  constexpr int64_t most_bytes_sent = 10 << 20;
  constexpr int64_t largest_batch = 100'000;
  std::string key = std::to_string(subject.replicas);
  const Settings settings = subject.topic_in_effect();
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

std::vector<Subject> topic_subjects(Statements& statements, const Subject& base, const ClusterStatement& cluster,
                                    std::vector<TopicStatement> topics, const SubjectOptions& options) {
  const auto default_replicas = static_cast<int32_t>(base.broker.integer("default.replication.factor"));
  const bool describes_brokers = std::ranges::any_of(
      statements.clusters, [](const ClusterStatement& each) { return !each.has_more_brokers || !each.config.empty(); });
  if (topics.empty() && describes_brokers) {
    topics.push_back({.place = cluster.place, .name = "topic"});
    statements.assume(fmt::format("Topics have the brokers' defaults: {} and min.insync.replicas={}.",
                                  check::counted(default_replicas, "replica"),
                                  base.broker.integer("min.insync.replicas")));
  } else if (topics.empty()) {
    topics.push_back({cluster.place, "topic", 1, usual_brokers, {{"min.insync.replicas", {"2"}}}});
    statements.assume("The topic is a safe one: 3 replicas and min.insync.replicas=2.");
  } else if (!describes_brokers) {
    statements.assume("The brokers have Kafka's default settings.");
  }
  std::vector<Subject> subjects;
  std::map<std::string, size_t> positions;
  for (const TopicStatement& topic : topics) {
    Subject subject = base;
    subject.replicas = topic.replicas.value_or(default_replicas);
    subject.topic = settings_in(statements, Scope::topic, base.broker.release(), topic.config);
    if (subject.replicas > (cluster.has_more_brokers ? script::limits::replicas : base.brokers)) {
      throw BadInput(
          topic.place,
          fmt::format("topic {} has {} replicas, {}", protocol::in_quotes(topic.name), subject.replicas,
                      cluster.has_more_brokers ? fmt::format("past the limit of {}", script::limits::replicas)
                                               : "but the cluster has " + check::counted(base.brokers, "broker")));
    }
    const auto [position, is_new] = positions.emplace(likeness_of(subject, options.longest_run), subjects.size());
    if (is_new) subjects.push_back(std::move(subject));
    subjects[position->second].topics.push_back(topic.name);
  }
  return subjects;
}

void settle_broker_count(Statements& statements, const ClusterStatement& cluster, std::vector<Subject>& subjects) {
  const Subject& any = subjects.front();
  int64_t needed = 0;
  for (const Subject& subject : subjects) needed = std::max<int64_t>(needed, subject.replicas);
  for (const char* name : {"offsets.topic.replication.factor", "transaction.state.log.replication.factor"}) {
    if (any.broker.is_stated(name))
      needed = std::max(needed, std::min(any.broker.integer(name), script::limits::replicas));
  }
  const auto known =
      static_cast<int32_t>(cluster.has_more_brokers ? std::max<int64_t>(any.brokers, needed) : any.brokers);
  const auto brokers = static_cast<int32_t>(std::min<int64_t>(known, std::max<int64_t>(most_brokers, needed)));
  if (cluster.has_more_brokers) statements.assume(fmt::format("There are {} brokers.", known));
  if (brokers < known) statements.assume(fmt::format("{} brokers stand for all {}.", brokers, known));
  if (brokers < usual_brokers && !any.broker.is_stated("offsets.topic.replication.factor")) {
    statements.assume(fmt::format(
        "offsets.topic.replication.factor is {}. With Kafka's default of 3, no group could work on this cluster.",
        brokers));
  }
  for (Subject& subject : subjects) subject.brokers = brokers;
}

}  // namespace

std::string Client::library() const { return is_librdkafka() ? "librdkafka" : "java " + settings.release().name(); }

Settings Subject::topic_in_effect() const {
  Settings settings = Settings::topic_defaults(broker);
  settings.merge(topic);
  return settings;
}

std::vector<Subject> subjects_of(Statements& statements, const SubjectOptions& options) {
  ClusterStatement cluster = merged_cluster(statements);
  std::vector<TopicStatement> topics = merged_topics(statements, cluster);
  const Subject base = cluster_subject(statements, cluster, options);
  std::vector<Subject> kinds = topic_subjects(statements, base, cluster, std::move(topics), options);
  settle_broker_count(statements, cluster, kinds);
  const std::vector<ClientPair> pairs = client_pairs(statements, base.broker.release(), options);
  if (kinds.size() * pairs.size() > most_subjects) {
    throw BadInput({"klamm audit"}, fmt::format("{} kinds of topic for {} pairs of clients are past the limit of {}; "
                                                "audit fewer files at once",
                                                kinds.size(), pairs.size(), most_subjects));
  }
  std::vector<Subject> subjects;
  for (const Subject& kind : kinds) {
    for (const ClientPair& pair : pairs) {
      Subject& subject = subjects.emplace_back(kind);
      subject.producer = pair.producer;
      subject.consumer = pair.consumer;
      subject.guessed_client = pair.guessed_client;
    }
  }
  return subjects;
}

}  // namespace klamm::audit
