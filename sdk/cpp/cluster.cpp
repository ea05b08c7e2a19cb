// World::cluster, and the Cluster that it gives.
#include "clients/consumer/consumer.h"
#include "scenarios/model/validation.h"
#include "sdk/cpp/session.h"
#include "sdk/cpp/translate.h"
#include "sim/text/words.h"

namespace klamm {
namespace {

using scenarios::Origin;

void choose_release(sdk::Session& session, const Origin& call, const ClusterOptions& options) {
  scenarios::Scenario chosen;
  if (!options.kafka.empty()) chosen.kafka = release_named(Origin{"--kafka"}, options.kafka);
  for (const auto& [id, present] : options.bugs) switch_bug(chosen, bug_named(Origin{"--bug"}, id), present);
  scenarios::Scenario& scenario = session.builder.scenario;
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
  const Origin call{"World::cluster"};
  sdk::Session& session = *session_;
  const std::vector<scenarios::ClusterSpec>& specs = session.builder.scenario.clusters;
  if (!session.is_setting_up()) call.refuse("clusters must come before hosts and faults");
  if (!specs.empty() && (options.name.empty() || specs.front().name.empty())) {
    call.refuse("where there are several clusters, each needs a name");
  }
  if (!options.name.empty()) scenarios::check_name(call, options.name, "cluster");
  choose_release(session, call, options);

  // On a copy, so that a refusal leaves no names behind.
  scenarios::ScenarioBuilder builder = session.builder;
  scenarios::ClusterSpec spec = blank_cluster(builder, call, options.name);
  set_brokers(call.labelled("brokers"), spec, options.brokers);
  set_controllers(call.labelled("controllers"), spec,
                  options.combined ? std::nullopt : std::optional<int64_t>{options.controllers});
  for (const std::string& rack : options.racks) add_rack(builder, call.labelled("racks"), spec, rack);
  // Nothing tells beforehand whether the test will readdress them.
  spec.advertised = scenarios::Advertised::addresses;
  const scenarios::StatedSettings config = stated_at(call, options.config);
  spec.other_settings = configure(builder, spec.settings, config, {"cluster"});
  const Origin of_controllers = call.labelled("controller_config");
  const scenarios::StatedSettings controller_config =
      stated_at(of_controllers, options.controller_config.value_or(Config{}));
  configure_controllers(builder, of_controllers, spec, options.controller_config ? &controller_config : nullptr);
  scenarios::set_features(builder, call, spec, stated_at(call.labelled("features"), options.features));
  add_cluster(builder, call, std::move(spec), config);
  if (!session.has_begun()) session.begin();
  session.builder = std::move(builder);
  session.drive([&] { session.topology().start_cluster(specs.back()); });
  return session.clusters.emplace_back(session, options.name);
}

void Cluster::create_topic(const std::string& topic, const TopicOptions& options) {
  const Origin call{"Cluster::create_topic"};
  const Origin replicas = options.replicas != 0 ? call.labelled("replicas") : call;
  scenarios::ScenarioBuilder& builder = session_.builder;
  scenarios::TopicSpec spec = blank_topic(builder, call, scenarios::in_cluster(name_, topic));
  if (options.partitions != 0) set_partitions(call.labelled("partitions"), spec, options.partitions);
  if (options.replicas != 0) set_replicas(replicas, spec, options.replicas);
  check_replicas(builder, replicas, spec);
  configure(builder, spec.settings, stated_at(call, options.config));
  add_topic(builder, call, spec);

  world::Simulation& simulation = session_.simulation();
  session_.drive([&] {
    sdk::with_public_errors([&] { simulation.create_topics(simulation.cluster(name_), {scenarios::new_topic(spec)}); });
  });
  if (session_.is_setting_up()) simulation.world().set_origin();
}

std::vector<ConsumerRecord> Cluster::read(const std::string& topic) {
  const Origin call{"Cluster::read"};
  session_.require_test_body(call);
  world::Simulation& simulation = session_.simulation();
  const world::Cluster& cluster = simulation.cluster(name_);
  const auto partitions = static_cast<int32_t>(simulation.history().partitions_of(cluster.scoped(topic)).size());
  if (partitions == 0) call.refuse(fmt::format("there is no topic '{}'", topic));
  protocol::Settings settings{protocol::Scope::consumer, session_.builder.scenario.kafka};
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
    Origin{"Cluster"}.refuse(fmt::format("there is no partition '{}-{}'", topic, partition));
  }
  return name_or_nothing(cluster.leader_of(topic, partition));
}

std::string Cluster::active_controller() const {
  return name_or_nothing(session_.simulation().cluster(name_).active_controller());
}

std::vector<std::string> Cluster::brokers() const {
  return mapped(session_.simulation().cluster(name_).brokers(), &sim::Host::name);
}

std::vector<std::string> Cluster::isr_of(const std::string& topic, int32_t partition) const {
  static_cast<void>(leader_of(topic, partition));
  const world::Cluster& cluster = session_.simulation().cluster(name_);
  const check::PartitionState state = *session_.simulation().history().partition(cluster.scoped(topic, partition));
  return mapped(state.isr, [&](int32_t id) { return cluster.brokers().at(id - 1)->name(); });
}

}  // namespace klamm
