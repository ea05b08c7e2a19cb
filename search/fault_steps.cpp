#include "search/fault_steps.h"

#include <algorithm>
#include <numeric>

#include "protocol/api_key.h"
#include "protocol/errors.h"
#include "scenarios/file/shapes.h"
#include "scenarios/model/group_protocol.h"
#include "search/draw.h"
#include "search/upgrade_steps.h"

namespace klamm::search {
namespace {

using protocol::ApiKey;
using protocol::ErrorCode;
using scenarios::Intercept;
using scenarios::Scenario;
using scenarios::Step;
using scenarios::Target;
using scenarios::Verb;
using Class = scenarios::VerbRow::Class;
namespace shapes = scenarios::shapes;

// A verb's arguments are drawn by their shape, so that a new verb needs nothing here.
bool takes(Verb verb, const scenarios::Shape& shape) { return &verb->shape == &shape; }

// Half outlast the usual sessions and request timeouts; the rest end before anyone has given up.
sim::Duration draw_length() { return draw_chance(50) ? draw_duration(8s, 64s) : draw_duration(32ms, 8s); }

scenarios::Targets draw_other_side(const Victim& victim) {
  const scenarios::ClusterSpec& cluster = *victim.cluster;
  const Target brokers{Target::Kind::brokers, cluster.name};
  const Target controllers{Target::Kind::controllers, cluster.name};
  const Target one_broker = host_target(cluster, "broker", draw_between(1, cluster.brokers));
  if (victim.kind == Victim::Kind::rack) return {draw_one<Target>({{Target::Kind::all}, brokers})};
  if (victim.kind == Victim::Kind::client) return {draw_one<Target>({brokers, one_broker})};
  return draw_one<scenarios::Targets>({{brokers}, {brokers}, {one_broker}, {controllers}, {brokers, controllers}});
}

scenarios::SlowLink draw_slow_link() {
  scenarios::SlowLink link{.latency = draw_duration(4ms, 2s)};
  if (draw_chance(30)) link.jitter = draw_duration(1ms, link.latency);
  if (draw_chance(20)) link.loss = draw_one<double>({0.01, 0.1, 0.3});
  if (draw_chance(10)) link.bandwidth = draw_one<int64_t>({10'000, 100'000});
  return link;
}

bool has_output(const Scenario& scenario) {
  return !scenario.mirrors.empty() || std::ranges::any_of(scenario.test_hosts, &scenarios::TestHostSpec::is_service) ||
         std::ranges::any_of(scenario.consumers,
                             [](const scenarios::ConsumerSpec& consumer) { return consumer.output.has_value(); });
}

bool has_transactions(const Scenario& scenario) {
  return std::ranges::any_of(
             scenario.producers,
             [](const scenarios::ProducerSpec& producer) { return producer.transaction.has_value(); }) ||
         std::ranges::any_of(scenario.consumers, [](const scenarios::ConsumerSpec& consumer) {
           return consumer.output && consumer.output->settings.is_stated("transactional.id");
         });
}

bool has_share_groups(const Scenario& scenario) {
  return std::ranges::any_of(scenario.consumers, &scenarios::ConsumerSpec::shares);
}

// What a broker may answer to a request that it has not applied, in the ordinary course of things.
std::vector<ErrorCode> honest_errors(ApiKey api) {
  switch (api) {
    case ApiKey::produce: return {ErrorCode::not_leader_or_follower, ErrorCode::not_enough_replicas};
    case ApiKey::share_fetch:
    case ApiKey::share_acknowledge: return {ErrorCode::share_session_not_found};
    case ApiKey::offset_commit:
    case ApiKey::offset_fetch:
    case ApiKey::join_group:
    case ApiKey::sync_group:
    case ApiKey::heartbeat:
    case ApiKey::consumer_group_heartbeat:
    case ApiKey::share_group_heartbeat:
    case ApiKey::end_txn:
    case ApiKey::txn_offset_commit: return {ErrorCode::not_coordinator, ErrorCode::coordinator_not_available};
    default: return {};
  }
}

// Its one request does the work of the classic three, which are left to the members that still send them.
void add_consumer_protocol(const Scenario& scenario, const Victim& victim, std::vector<ApiKey>& apis) {
  const auto has_it = [](const scenarios::ClientSpec& client) { return speaks_consumer_protocol(client); };
  const auto members = std::ranges::count_if(scenario.consumers, has_it);
  if (members == 0 && std::ranges::none_of(scenario.mirrors, has_it)) return;
  if (!victim.is_real && members == std::ssize(consumers_in(scenario)) &&
      std::ranges::all_of(scenario.mirrors, has_it)) {
    std::erase_if(apis, [](ApiKey api) {
      return api == ApiKey::heartbeat || api == ApiKey::join_group || api == ApiKey::sync_group;
    });
  }
  apis.insert(apis.end(), 3, ApiKey::consumer_group_heartbeat);
}

// Those that the victim is likely to send or to serve.
std::vector<ApiKey> client_apis(const Scenario& scenario, const Victim& victim) {
  const bool is_client = victim.kind == Victim::Kind::client;
  const bool is_producer = is_client && scenario.find_producer(victim.target.name) != nullptr;
  std::vector<ApiKey> apis{ApiKey::metadata};
  if (!is_client || is_producer || victim.is_real || has_output(scenario) || !scenario.programs.empty())
    apis.insert(apis.end(), 5, ApiKey::produce);
  if (!is_producer && (victim.is_real || !consumers_in(scenario).empty())) {
    apis.insert(apis.end(), {ApiKey::fetch, ApiKey::offset_commit, ApiKey::offset_commit, ApiKey::heartbeat,
                             ApiKey::join_group, ApiKey::sync_group, ApiKey::offset_fetch});
    add_consumer_protocol(scenario, victim, apis);
  }
  if (!is_producer && has_share_groups(scenario)) {
    if (!victim.is_real && std::ranges::all_of(consumers_in(scenario), [&](const std::string& name) {
          return scenario.find_consumer(name) != nullptr && scenario.find_consumer(name)->shares;
        }))
      std::erase_if(apis, [](ApiKey api) { return api != ApiKey::metadata && api != ApiKey::produce; });
    apis.insert(apis.end(), {ApiKey::share_fetch, ApiKey::share_fetch, ApiKey::share_fetch, ApiKey::share_acknowledge,
                             ApiKey::share_acknowledge, ApiKey::share_group_heartbeat});
    if (!is_client) {
      apis.insert(apis.end(),
                  {ApiKey::write_share_group_state, ApiKey::write_share_group_state, ApiKey::read_share_group_state});
    }
  }
  if (has_transactions(scenario)) {
    apis.insert(apis.end(), {ApiKey::end_txn, ApiKey::end_txn, ApiKey::end_txn, ApiKey::add_partitions_to_txn,
                             ApiKey::txn_offset_commit, ApiKey::write_txn_markers});
  }
  return apis;
}

Intercept draw_intercept(const Scenario& scenario, const Victim& victim) {
  using Action = Intercept::Action;
  const bool is_broker = victim.kind == Victim::Kind::broker;
  const bool outgoing = victim.kind == Victim::Kind::client || (is_broker && draw_chance(40));
  Intercept intercept;
  (outgoing ? intercept.from : intercept.to) = {victim.target};
  intercept.api = victim.kind == Victim::Kind::controller || (is_broker && outgoing)
                      ? draw_one<ApiKey>({ApiKey::fetch, ApiKey::alter_partition, ApiKey::broker_heartbeat})
                      : draw_one(client_apis(scenario, victim));
  intercept.times = draw_one<int64_t>({1, 1, 1, 2, 5});
  const std::vector<ErrorCode> errors = honest_errors(intercept.api);
  // Mostly what no fault of the network can do: let one request be overtaken, or refuse it alone.
  const Action refusal = errors.empty() ? Action::delay : Action::error;
  intercept.action = draw_one<Action>({Action::drop_request, Action::drop_response, Action::delay_response,
                                       Action::delay, Action::delay, Action::delay, refusal, refusal});
  if (intercept.action == Action::error) intercept.error = draw_one(errors);
  if (intercept.action == Action::delay || intercept.action == Action::delay_response) intercept.delay = draw_length();
  return intercept;
}

scenarios::DiskFault draw_disk_fault(Verb verb, const scenarios::ClusterSpec& cluster) {
  // Always a log directory: Raft promises nothing once a voter has lost its own log.
  scenarios::DiskFault fault{.dir = draw_one(cluster.log_directories())};
  if (takes(verb, shapes::slow_disk)) fault.latency = draw_duration(4ms, 2s);
  return fault;
}

scenarios::Reassign draw_reassignment(const PlannedPartition& partition, const scenarios::ClusterSpec& cluster) {
  std::vector<int32_t> brokers(cluster.brokers);
  std::iota(brokers.begin(), brokers.end(), 1);
  for (int32_t slot = 0; slot < partition.replicas; ++slot) {
    std::swap(brokers[slot], brokers[draw_between(slot, cluster.brokers - 1)]);
  }
  // As an operator would, it keeps the replicas in as many racks as there are.
  for (auto slot = brokers.begin(); !cluster.racks.empty() && slot != brokers.begin() + partition.replicas; ++slot) {
    const auto rack_of = [&](int32_t id) { return scenarios::rack_of(cluster.racks, id); };
    const auto taken_from_its_rack = [&](int32_t id) {
      return std::ranges::count(brokers.begin(), slot, rack_of(id), rack_of);
    };
    std::iter_swap(slot, std::ranges::min_element(slot, brokers.end(), {}, taken_from_its_rack));
  }
  brokers.resize(partition.replicas);
  return {{{partition.name, brokers}}};
}

std::optional<Step> draw_operation(Verb verb, const Scenario& scenario, const Victims& victims) {
  if (takes(verb, shapes::duration)) return Step{.verb = verb, .arguments = draw_duration(10min, 24h * 14)};
  if (victims.partitions.empty()) return std::nullopt;
  const PlannedPartition partition = draw_one(victims.partitions);
  const std::string& topic = partition.name.topic;
  const scenarios::ClusterSpec& cluster = *scenario.find_cluster(scenarios::cluster_of(topic));
  Step step{.verb = verb, .arguments = scenarios::OfTopic{cluster.name, topic}};
  if (takes(verb, shapes::moves)) step.arguments = draw_reassignment(partition, cluster);
  if (takes(verb, shapes::more_partitions)) {
    const int64_t total = scenario.find_topic(topic)->partitions.value_or(1) + draw_between(1, 3);
    step.arguments = scenarios::AddPartitions{topic, static_cast<int32_t>(total)};
  }
  return step;
}

}  // namespace

std::optional<Step> draw_fault(Verb verb, const Scenario& scenario, const Victims& victims) {
  if (takes(verb, shapes::upgrade)) return draw_upgrade(scenario, victims);
  if (takes(verb, shapes::feature_levels)) return draw_feature_change(scenario);
  if (verb->acts_on == Class::time || verb->acts_on == Class::admin) return draw_operation(verb, scenario, victims);
  const bool needs_broker = verb->acts_on == Class::disk || takes(verb, shapes::moving_brokers);
  std::vector<Victim> candidates = needs_broker ? victims.brokers : victims.all;
  if (!scenarios::acts_on_network(verb)) std::erase_if(candidates, [](const Victim& victim) { return victim.is_real; });
  // It speaks none of Kafka's requests, and has no use for a calendar.
  if (takes(verb, shapes::intercept) || takes(verb, shapes::clock_skew))
    std::erase_if(candidates, [](const Victim& victim) { return victim.kind == Victim::Kind::object_store; });
  if (candidates.empty()) return std::nullopt;

  const Victim victim = draw_one(candidates);
  Step step{.verb = verb, .targets = {victim.target}, .max_down = scenario.faults->max_down};
  if (verb->undo != nullptr) step.lasts = draw_length();
  if (takes(verb, shapes::disk) || takes(verb, shapes::slow_disk) || takes(verb, shapes::corruption))
    step.arguments = draw_disk_fault(verb, *victim.cluster);
  if (takes(verb, shapes::sides) || takes(verb, shapes::direction))
    step.arguments = scenarios::OtherSide{draw_other_side(victim)};
  if (takes(verb, shapes::slow_link)) step.arguments = draw_slow_link();
  if (takes(verb, shapes::idle_limit)) {
    // Around the periods of fetches and heartbeats, and for long enough to outlast it.
    const sim::Duration limit = draw_duration(250ms, 16s);
    step.arguments = limit;
    *step.lasts += limit;
  }
  if (takes(verb, shapes::moving_brokers) && victims.any_broker && draw_chance(50)) {
    // It harms nobody until they restart.
    step.targets = {{Target::Kind::brokers, victim.cluster->name}};
    step.max_down.reset();
  }
  if (takes(verb, shapes::clock_skew)) {
    const sim::Duration by = draw_duration(100ms, 10min);
    step.arguments = draw_chance(50) ? by : -by;
  }
  if (takes(verb, shapes::intercept)) {
    step.targets.clear();
    step.arguments = draw_intercept(scenario, victim);
  }
  if (verb->has(scenarios::VerbRow::in_turn) && victim.kind == Victim::Kind::broker && victims.any_broker)
    step.targets = {{Target::Kind::brokers, victim.cluster->name}};
  return step;
}

}  // namespace klamm::search
