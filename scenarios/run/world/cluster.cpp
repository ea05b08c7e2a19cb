#include "scenarios/run/world/cluster.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/node.h"
#include "scenarios/model/in_effect.h"
#include "scenarios/real/nodes.h"
#include "sim/disk.h"
#include "sim/network.h"
#include "sim/text/words.h"

namespace klamm::world {
namespace {

using protocol::NodeId;

// Node ids of controllers on hosts of their own, out of the way of any broker's.
constexpr int controller_id_base = 9000;

NodeId id_of_controller(const scenarios::ClusterSpec& spec, int32_t number) {
  return NodeId::of(spec.combined ? number : controller_id_base + number);
}

void lower_to_fit(protocol::Settings& settings, std::string_view name, int64_t most) {
  if (!settings.is_stated(name) && settings.integer(name) > most) settings.set(name, std::to_string(most));
}

void fit_internal_topics(protocol::Settings& settings, int32_t brokers) {
  lower_to_fit(settings, "offsets.topic.replication.factor", brokers);
  lower_to_fit(settings, "transaction.state.log.replication.factor", brokers);
  lower_to_fit(settings, "transaction.state.log.min.isr", settings.integer("transaction.state.log.replication.factor"));
  lower_to_fit(settings, "share.coordinator.state.topic.replication.factor", brokers);
  lower_to_fit(settings, "share.coordinator.state.topic.min.isr",
               settings.integer("share.coordinator.state.topic.replication.factor"));
}

}  // namespace

std::vector<sim::Address> addresses_of(const Hosts& brokers) {
  return mapped(brokers, [](const sim::Host* host) { return sim::Address{host->name(), broker::broker_port}; });
}

Cluster::Cluster(sim::World& world, check::History& history, scenarios::ClusterSpec spec)
    : world_(world), history_(history), spec_(std::move(spec)), formatted_(formatted_levels(spec_)) {
  fit_internal_topics(spec_.settings, spec_.brokers);

  if (spec_.real) {
    std::vector<real::NodeRole> controllers;
    for (int32_t number = 1; number <= spec_.controllers; ++number)
      controllers.push_back({spec_.controller_host(number), id_of_controller(spec_, number), spec_.combined, true});
    real_ = std::make_shared<real::Nodes>(world, history, spec_, std::move(controllers));
  }
  for (int32_t number = 1; !spec_.combined && number <= spec_.controllers; ++number)
    add_node(spec_.controller_host(number), id_of_controller(spec_, number), false, true);
  for (int32_t number = 1; number <= spec_.brokers; ++number) add_broker();
  // No user can give a host this name.
  administrator_ =
      &world_.add_host(protocol::events::scoped_name(id(), "(admin)"), [this](sim::Host& host) { do_jobs(host); });
  history.declare_cluster(id(), settings_in_effect(spec_), spec_.rules, formatted_);
  if (!spec_.has_object_store()) return;
  object_stores_.push_back(&world_.add_host(spec_.object_store_host(),
                                            [id = id()](sim::Host& host) { broker::run_object_store(host, id); }));
  object_stores_.back()->start();
}

std::string Cluster::host_name(std::string_view role, size_t number) const {
  return protocol::events::scoped_name(id(), fmt::format("{}-{}", role, number));
}

sim::Host& Cluster::add_broker() {
  const auto number = static_cast<int32_t>(brokers_.size() + 1);
  return add_node(host_name("broker", number), NodeId::of(number), true, spec_.combined && number <= spec_.controllers);
}

std::string Cluster::rack_of(const sim::Host& host) const {
  for (const Hosts* hosts : {&brokers_, &controllers_}) {
    const auto found = std::ranges::find(*hosts, &host);
    if (found != hosts->end()) return scenarios::rack_of(spec_.racks, found - hosts->begin() + 1);
  }
  return "";
}

sim::Host& Cluster::add_node(std::string name, NodeId node_id, bool is_broker, bool is_controller) {
  const protocol::Settings& settings = is_broker ? spec_.settings : settings_of_controllers(spec_);
  broker::NodeConfig config{id(), node_id, is_broker, is_controller, {}, settings, spec_.rules};
  config.security = spec_.security;
  if (is_broker && !spec_.racks.empty()) config.rack = scenarios::rack_of(spec_.racks, node_id);
  config.formatted_levels = formatted_;
  for (int32_t number = 1; number <= spec_.controllers; ++number)
    config.voters.push_back(
        {id_of_controller(spec_, number), {spec_.controller_host(number), broker::controller_port}});
  sim::Host& host =
      real_ ? real_->add({std::move(name), node_id, is_broker, is_controller})
            : world_.add_host(std::move(name), [this, config](sim::Host& node) { run_model(node, config); });
  // A broker that joins has the oldest release that the others run.
  if (!installed_.empty())
    install(host, std::ranges::min(mapped(brokers_, [this](const sim::Host* other) { return release_on(*other); })));
  if (is_controller) controllers_.push_back(&host);
  if (is_broker) {
    brokers_.push_back(&host);
    if (spec_.advertised) world_.network().allow_moves(host.id(), spec_.advertised == scenarios::Advertised::addresses);
    for (const std::string& directory : spec_.log_directories()) {
      sim::Disk& disk = host.disk(directory);
      if (spec_.disk_size) disk.set_capacity(*spec_.disk_size);
      if (spec_.disk_latency) disk.set_sync_latency(*spec_.disk_latency);
    }
  }
  host.start();
  return host;
}

void Cluster::run_model(sim::Host& host, const broker::NodeConfig& formatted) const {
  if (!installed_.contains(host.id())) return broker::run_node(host, formatted);
  const protocol::Release release = release_on(host);
  const bool has_own = !formatted.is_broker && spec_.controller_settings;
  scenarios::MovedSettings moved = scenarios::settings_on(
      release, formatted.settings, has_own ? spec_.other_controller_settings : spec_.other_settings);
  if (moved.refusal) host.exit(broker::refusal_of_setting(release, *moved.refusal));
  broker::NodeConfig config = formatted;
  config.settings = std::move(moved.settings);
  fit_internal_topics(config.settings, spec_.brokers);
  config.rules = formatted.rules.moved_to(release);
  config.upgraded_from = formatted.rules.release();
  broker::run_node(host, config);
}

void Cluster::install(const sim::Host& node, protocol::Release release) {
  if (real_) real_->install(node, release);
  installed_.insert_or_assign(node.id(), release);
  history_.declare_release(node.id(),
                           scenarios::settings_on(release, settings_in_effect(spec_), spec_.other_settings).settings,
                           spec_.rules.moved_to(release));
}

protocol::Release Cluster::release_on(const sim::Host& node) const {
  return installed_.contains(node.id()) ? installed_.at(node.id()) : spec_.rules.release();
}

const protocol::FeatureLevels& Cluster::feature_levels() const {
  return history_.feature_levels(world_.names().intern(id()));
}

std::optional<int64_t> Cluster::registrations_of(const sim::Host& controller) const {
  const auto place = std::ranges::find(controllers_, &controller);
  const protocol::MetadataVersion* version = protocol::metadata_version_in(feature_levels());
  if (place == controllers_.end() ||
      (real_ && (version == nullptr || !protocol::has_controller_registration(*version))))
    return std::nullopt;
  const auto number = static_cast<int32_t>(place - controllers_.begin() + 1);
  return history_.registrations_of_controller(world_.names().intern(id()), id_of_controller(spec_, number));
}

std::string Cluster::path_of_directory(std::string_view name) const {
  return real_ ? real::absolute(real::folder_of_directory(spec_, name)) : std::string{name};
}

std::string_view Cluster::crash() const { return real_ ? real_->first_crash() : std::string_view{}; }

bool Cluster::is_up() const {
  return std::ranges::all_of(brokers_, [&](const sim::Host* broker) { return history_.broker_is_up(broker->id()); });
}

sim::Host* Cluster::host_or_null(sim::HostId id) const { return id == sim::no_host ? nullptr : &world_.host(id); }

sim::Host* Cluster::active_controller() const {
  return host_or_null(history_.active_controller(world_.names().intern(id())));
}

sim::Host* Cluster::leader_of(std::string_view topic, int32_t partition) const {
  const std::optional<check::PartitionState> state = history_.partition(scoped(topic, partition));
  return state ? host_or_null(state->leader) : nullptr;
}

sim::Name Cluster::scoped(std::string_view name) const {
  return world_.names().intern(protocol::events::scoped_name(id(), name));
}

sim::Name Cluster::scoped(std::string_view topic, int32_t partition) const {
  return world_.names().intern(protocol::events::partition_name(id(), topic, partition));
}

clients::ClientConfig Cluster::client_config(protocol::Settings settings, const protocol::Rules& rules,
                                             std::string_view client_id) const {
  if (!settings.is_stated("bootstrap.servers")) {
    const auto address = [this](const sim::Host* host) {
      return fmt::format("{}:{}", real_ ? real::address_of(host->name()) : host->name(), broker::broker_port);
    };
    settings.set("bootstrap.servers", fmt::to_string(fmt::join(mapped(brokers_, address), ",")));
  }
  if (!settings.is_stated("client.id")) settings.set("client.id", client_id);
  return {std::move(settings), rules, id()};
}

void Cluster::administer(AdminJob job) {
  jobs_.push_back(std::move(job));
  administrator_->start();
}

void Cluster::do_jobs(sim::Host& host) {
  for (; !jobs_.empty(); jobs_.pop_front()) {
    // An operator turns first to a broker that is known to be well.
    Hosts brokers = brokers_;
    std::ranges::stable_partition(brokers, [&](const sim::Host* broker) {
      return history_.broker_is_up(broker->id()) && !broker->paused() && !broker->stop_requested() &&
             !world_.network().impaired(broker->id());
    });
    clients::Admin admin{host, addresses_of(brokers), real_ ? &spec_.rules : nullptr};
    jobs_.front()(admin);
  }
}

}  // namespace klamm::world
