#include "scenarios/run/topology.h"

#include <algorithm>

#include "clients/mirror/mirror.h"
#include "clients/schemas/registry.h"
#include "scenarios/real/skipping.h"
#include "scenarios/workloads/consumer_app.h"
#include "scenarios/workloads/producer_app.h"
#include "scenarios/workloads/share_consumer_app.h"

namespace klamm::scenarios {
namespace {

void configure_group(world::Simulation& simulation, const GroupSpec& group) {
  clients::ConfigChanges changes;
  for (const auto& [name, value] : group.settings.stated()) changes.emplace(name, value);
  if (changes.empty()) return;
  try {
    simulation.administer(simulation.cluster(cluster_of(group.name)), [&](clients::Admin& admin) {
      admin.alter_group_config(std::string{without_cluster(group.name)}, changes);
    });
  } catch (const clients::ClientError& refusal) {
    throw BadInput{group.place, fmt::format("the cluster refused these settings: {}", refusal.what())};
  }
}

clients::NewTopic registry_topic(const ClusterSpec& cluster) {
  return {std::string{clients::schemas_topic}, 1, std::min(cluster.brokers, 3), {}, {{"cleanup.policy", "compact"}}};
}

check::ClientDeclaration as_reader(const ClientSpec& spec) {
  return {.group = protocol::events::scoped_name(id_of_cluster(spec.cluster), spec.group_id()),
          .read_committed = spec.settings.text("isolation.level") == "read_committed"};
}

}  // namespace

bool expects_exits(const Scenario& scenario) {
  return std::ranges::any_of(scenario.expect, [](const Expectation& each) { return each.quantity.name == "exits"; });
}

clients::NewTopic new_topic(const TopicSpec& spec) {
  clients::NewTopic topic{std::string{without_cluster(spec.name)}, spec.partitions, spec.replicas};
  for (const auto& replicas : spec.assignment) topic.assignment.push_back(protocol::node_ids(replicas));
  for (const auto& [name, value] : spec.settings.stated()) topic.config.emplace(name, value);
  topic.config.insert(spec.other_settings.begin(), spec.other_settings.end());
  return topic;
}

Topology::Topology(const Scenario& scenario, world::Simulation& simulation, const world::Action& prepare)
    : scenario_(scenario), simulation_(simulation) {
  sim::Network& network = simulation.world().network();
  sim::LinkQuality quality = network.quality();
  quality.latency = scenario.network.latency.value_or(quality.latency);
  quality.jitter = scenario.network.jitter.value_or(quality.jitter);
  network.set_quality(quality);

  if (scenario.real_kafka()) real::set_skip_margins(scenario, simulation.world());

  for (const BugSwitch& bug : scenario.bugs) {
    if (bug.present) simulation.history().restore(*protocol::find_bug(bug.id));
  }
  for (const ClusterSpec& cluster : scenario.clusters) start_cluster(cluster);
  const auto has_schema = [](const auto& client) { return client.schema.has_value(); };
  if (std::ranges::any_of(scenario.producers, has_schema) || std::ranges::any_of(scenario.consumers, has_schema))
    start_registry();
  if (prepare) prepare();
  // Real nodes would take a jump of their calendars for a long silence.
  scenario.real_kafka() ? simulation.world().set_origin_in_place() : simulation.world().set_origin();
  for (const ProducerSpec& producer : scenario.producers) add_producer(producer);
  for (const ConsumerSpec& consumer : scenario.consumers) add_consumer(consumer);
  for (const MirrorSpec& mirror : scenario.mirrors) add_mirror(mirror);
}

void Topology::start_cluster(const ClusterSpec& spec) {
  std::vector<clients::NewTopic> topics;
  for (const TopicSpec& topic : scenario_.topics) {
    if (cluster_of(topic.name) == spec.name) topics.push_back(new_topic(topic));
  }
  try {
    simulation_.create_topics(simulation_.add_cluster(spec), topics);
  } catch (const world::StartFailure& failure) {
    throw BadInput{spec.place, failure.what()};
  } catch (const clients::ClientError& refusal) {
    throw BadInput{scenario_.topics.front().place, fmt::format("the cluster refused a topic: {}", refusal.what())};
  }
  if (const auto& acls = spec.security.acls; acls && !acls->empty())
    simulation_.administer(simulation_.cluster(spec.name), [&](clients::Admin& admin) { admin.create_acls(*acls); });
  for (const GroupSpec& group : scenario_.groups) {
    if (cluster_of(group.name) == spec.name) configure_group(simulation_, group);
  }
}

// One registry serves all clusters, and keeps its topic in the first.
void Topology::start_registry() {
  const ClusterSpec& spec = scenario_.clusters.front();
  world::Cluster& cluster = simulation_.cluster(spec.name);
  if (!simulation_.history().topic_is_led(cluster.scoped(clients::schemas_topic)))
    simulation_.create_topics(cluster, {registry_topic(spec)});
  const auto ready = std::make_shared<bool>(false);
  add_registry_host([ready] { *ready = true; });
  if (!simulation_.run_until([&] { return *ready; }, 5min))
    throw BadInput{spec.place, "the schema registry cannot read its topic from this cluster"};
}

void Topology::launch_registry(std::function<void()> on_ready) {
  const ClusterSpec& spec = scenario_.clusters.front();
  world::Cluster& cluster = simulation_.cluster(spec.name);
  cluster.administer([this, &spec](clients::Admin& admin) {
    try {
      admin.create_topics({registry_topic(spec)});
    } catch (const clients::ClientError& error) {
      simulation_.history().note(fmt::format("the registry's topic is not created: {}", error.what()));
    }
  });
  simulation_.agenda().when([&cluster] { return cluster.administrator_is_idle(); },
                            [this, on_ready = std::move(on_ready)] { add_registry_host(on_ready); });
}

void Topology::add_registry_host(std::function<void()> on_ready) {
  const ClusterSpec& spec = scenario_.clusters.front();
  const auto config = [&](protocol::Scope scope) {
    return simulation_.cluster(spec.name).client_config(protocol::Settings{scope, spec.rules.release()}, spec.rules,
                                                        clients::registry_host);
  };
  const clients::RegistryOptions options{static_cast<clients::Compatibility>(scenario_.registry),
                                         config(protocol::Scope::producer), config(protocol::Scope::consumer),
                                         std::move(on_ready)};
  simulation_.world()
      .add_host(std::string{clients::registry_host},
                [options](sim::Host& host) { clients::run_registry(host, options); })
      .start();
}

std::optional<sim::Instant> Topology::until() const {
  if (!scenario_.until) return std::nullopt;
  return simulation_.world().origin() + *scenario_.until;
}

std::vector<std::string> Topology::clients_never_started() const {
  std::vector<std::string> names;
  for (const auto& [client, hosts] : clients_) {
    if (std::ranges::all_of(hosts, [](const sim::Host* host) { return host->incarnation() == 0; }))
      names.push_back(client);
  }
  return names;
}

void Topology::add_producer(const ProducerSpec& spec) {
  ProducerSpec filled = spec;
  filled.settings = simulation_.cluster(spec.cluster).client_config(spec.settings, spec.rules, spec.name).settings;
  // The end of the run would start it, just in time for one record.
  if (scenario_.until && spec.start > scenario_.until) filled.start.reset();
  add_client(filled, {}, {{spec.name, producer_app(filled, until())}});
}

void Topology::add_consumer(const ConsumerSpec& spec) {
  const world::Cluster& cluster = simulation_.cluster(spec.cluster);
  ConsumerSpec filled = spec;
  filled.settings = cluster.client_config(spec.settings, spec.rules, spec.name).settings;
  filled.settings.set("group.id", spec.group_id());
  if (spec.output)
    filled.output->settings = cluster.client_config(spec.output->settings, spec.rules, spec.name).settings;

  check::ClientDeclaration declaration = as_reader(spec);
  declaration.topics = spec.topics;
  declaration.shares = spec.shares;
  for (const PartitionName& partition : spec.assign) declaration.partitions.push_back(partition.text());
  std::vector<std::pair<std::string, sim::Host::Main>> processes;
  for (sim::Host::Main& main : (spec.shares ? share_consumer_app : consumer_app)(filled, simulation_.history())) {
    processes.emplace_back(fmt::format("{}-{}", spec.name, processes.size() + 1), std::move(main));
  }
  add_client(spec, std::move(declaration), processes);
}

void Topology::add_mirror(const MirrorSpec& spec) {
  const world::Cluster& source = simulation_.cluster(spec.cluster);
  const world::Cluster& target = simulation_.cluster(spec.to);
  clients::MirrorConfig config{source.client_config(spec.settings, spec.rules, spec.name),
                               target.client_config(spec.producer_settings, spec.rules, spec.name), spec.topics};
  config.source.settings.set("group.id", spec.group_id());
  spec.fill_in_rack(config.source.settings, 1);
  config.replicas = std::min<int32_t>(config.replicas, target.brokers().size());
  config.translation = spec.sync_offsets;
  for (const MirrorSpec& mirror : scenario_.mirrors) config.groups_of_mirrors.insert(mirror.group_id());
  for (const ConsumerSpec& consumer : scenario_.consumers) {
    if (consumer.cluster == spec.cluster) config.known_groups.insert(consumer.group_id());
  }
  for (const ProgramSpec& program : scenario_.programs) {
    if (program.cluster == spec.cluster && !program.group.empty()) config.known_groups.insert(program.group);
  }

  check::ClientDeclaration declaration = as_reader(spec);
  declaration.is_mirror = true;
  for (const std::string& topic : spec.topics)
    declaration.topics.push_back(protocol::events::scoped_name(source.id(), topic));
  add_client(spec, std::move(declaration), {{spec.name, clients::mirror_process(std::move(config))}});
}

void Topology::add_client(const ClientSpec& spec, check::ClientDeclaration declaration,
                          const std::vector<std::pair<std::string, sim::Host::Main>>& processes) {
  sim::World& world = simulation_.world();
  const sim::Name group = groups_[spec.name] = name(declaration.group);
  for (const auto& [host_name, main] : processes) {
    sim::Host& host = world.add_host(host_name, main);
    clients_[spec.name].push_back(&host);
    if (!spec.racks.empty()) put_in_rack(host, scenarios::rack_of(spec.racks, clients_[spec.name].size()));
    groups_[host_name] = group;
    declaration.hosts.push_back(host.id());
    if (!spec.start) continue;
    // A step may have started it early, and stopped it again.
    simulation_.agenda().at(world.origin() + *spec.start, [&host] {
      if (host.incarnation() == 0) host.start();
    });
  }
  declaration.name = spec.name;
  declaration.rules = spec.rules;
  simulation_.history().declare(declaration);
}

sim::Name Topology::group_of(std::string_view client) const {
  const auto found = groups_.find(client);
  if (found != groups_.end()) return found->second;
  const sim::Host* host = simulation_.world().find_host(client);
  const bool is_group_id = serve_hooks_ != nullptr && (host == nullptr || serve_hooks_->is_client(*host));
  return is_group_id ? simulation_.world().names().intern(client) : sim::Name::none;
}

world::Cluster* Topology::cluster_of_broker(const sim::Host& host) { return simulation_.cluster_of_broker(host); }

}  // namespace klamm::scenarios
