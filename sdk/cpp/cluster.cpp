// World::cluster, and the Cluster that it gives.
#include "clients/consumer/consumer.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/file/reader.h"
#include "sdk/cpp/session.h"
#include "sdk/cpp/translate.h"

namespace klamm {
namespace {

using sdk::Arguments;

void choose_release(sdk::Session& session, const Arguments& call, const ClusterOptions& options) {
  scenarios::Overrides overrides;
  if (!options.kafka.empty()) overrides.kafka = options.kafka;
  for (const auto& [bug, present] : options.bugs) overrides.bugs.push_back(bug + (present ? "=on" : "=off"));
  const scenarios::Scenario chosen = scenarios::read_scenario("{}", "World::cluster", overrides).scenario;
  scenarios::Scenario& scenario = session.context.scenario;
  if (!session.has_begun()) {
    scenario.kafka = chosen.kafka;
    scenario.bugs = chosen.bugs;
  } else if (scenario.kafka != chosen.kafka || scenario.bugs != chosen.bugs) {
    call.refuse("every cluster must state the same release and bugs");
  }
}

void read_to_end(clients::Consumer& consumer, const protocol::TopicPartition& partition,
                 std::vector<ConsumerRecord>& records) {
  consumer.assign({partition});
  consumer.seek_to_beginning(partition);
  for (const protocol::Offset end = consumer.end_offset(partition); consumer.position(partition) < end;) {
    for (const clients::ConsumerRecord& record : consumer.poll(100ms)) records.push_back(sdk::outward(record));
  }
}

std::string name_or_nothing(const sim::Host* host) { return host != nullptr ? host->name() : ""; }

}  // namespace

Cluster& World::cluster(const ClusterOptions& options) {
  const Arguments call{"World::cluster"};
  sdk::Session& session = *session_;
  const std::vector<scenarios::ClusterSpec>& specs = session.context.scenario.clusters;
  if (!session.is_setting_up()) call.refuse("clusters must come before hosts and faults");
  if (!specs.empty() && (options.name.empty() || specs.front().name.empty())) {
    call.refuse("where there are several clusters, each needs a name");
  }
  if (!options.name.empty()) scenarios::check_name(call.text(options.name), options.name, "cluster");
  choose_release(session, call, options);

  // On a copy, so that a refusal leaves no names behind.
  scenarios::Context context = session.context;
  scenarios::read_cluster(
      context,
      call.map({{"brokers", call.number(options.brokers)},
                {"controllers", options.combined ? call.text("combined") : call.number(options.controllers)},
                {"config", call.config(options.config)}}),
      options.name);
  if (!session.has_begun()) session.begin();
  session.context = std::move(context);
  session.drive([&] { session.stage().start_cluster(specs.back()); });
  return session.clusters.emplace_back(session, options.name);
}

void Cluster::create_topic(const std::string& topic, const TopicOptions& options) {
  const Arguments call{"Cluster::create_topic"};
  Arguments::Fields stated{{"config", call.config(options.config)}};
  if (options.partitions != 0) stated.emplace_back("partitions", call.number(options.partitions));
  if (options.replicas != 0) stated.emplace_back("replicas", call.number(options.replicas));
  const scenarios::Node name = call.text(scenarios::in_cluster(name_, topic));
  const scenarios::Node fields = call.map(std::move(stated));
  scenarios::Context& context = session_.context;
  const scenarios::TopicSpec spec = scenarios::read_topic(
      context, name, scenarios::Fields{fields, {"partitions", "replicas", "assignment", "config"}});
  context.add_topic(name, spec.name, scenarios::partition_count(context, spec));
  context.scenario.topics.push_back(spec);

  world::Simulation& simulation = session_.simulation();
  session_.drive([&] {
    sdk::with_public_errors([&] { simulation.create_topics(simulation.cluster(name_), {scenarios::new_topic(spec)}); });
  });
  if (session_.is_setting_up()) simulation.world().set_origin();
}

std::vector<ConsumerRecord> Cluster::read(const std::string& topic) {
  const Arguments call{"Cluster::read"};
  session_.require_test_body(call);
  world::Simulation& simulation = session_.simulation();
  const world::Cluster& cluster = simulation.cluster(name_);
  const auto partitions = static_cast<int32_t>(simulation.history().partitions_of(cluster.scoped(topic)).size());
  if (partitions == 0) call.refuse(fmt::format("there is no topic '{}'", topic));
  protocol::Settings settings{protocol::Scope::consumer, session_.context.scenario.kafka};
  settings.set("enable.auto.commit", "false");
  settings.set("isolation.level", "read_committed");

  // No user can give a host this name. It has no group, so the checker leaves it out.
  const std::string name = fmt::format("(reader {})", simulation.world().hosts().size());
  const auto records = std::make_shared<std::vector<ConsumerRecord>>();
  sim::Host& reader = simulation.world().add_host(
      name, [=, config = cluster.client_config(settings, cluster.rules(), "reader")](sim::Host& host) {
        clients::Consumer consumer{host, config};
        for (protocol::PartitionIndex index = 0; index < partitions; ++index)
          read_to_end(consumer, {topic, index}, *records);
      });
  reader.start();
  if (!session_.run_until([&] { return !reader.running(); }, 10min)) call.refuse("the topic cannot be read to its end");
  return std::move(*records);
}

std::string Cluster::leader_of(const std::string& topic, int32_t partition) const {
  const world::Cluster& cluster = session_.simulation().cluster(name_);
  if (!session_.simulation().history().partition(cluster.scoped(topic, partition))) {
    Arguments{"Cluster"}.refuse(fmt::format("there is no partition '{}-{}'", topic, partition));
  }
  return name_or_nothing(cluster.leader_of(topic, partition));
}

std::string Cluster::active_controller() const {
  return name_or_nothing(session_.simulation().cluster(name_).active_controller());
}

std::vector<std::string> Cluster::brokers() const {
  std::vector<std::string> names;
  for (const sim::Host* broker : session_.simulation().cluster(name_).brokers()) names.push_back(broker->name());
  return names;
}

std::vector<std::string> Cluster::isr_of(const std::string& topic, int32_t partition) const {
  static_cast<void>(leader_of(topic, partition));
  const world::Cluster& cluster = session_.simulation().cluster(name_);
  const check::PartitionState state = *session_.simulation().history().partition(cluster.scoped(topic, partition));
  std::vector<std::string> names;
  for (const int32_t id : state.isr) names.push_back(cluster.brokers().at(id - 1)->name());
  return names;
}

}  // namespace klamm
