#include "check/history/history.h"

#include <algorithm>
#include <array>

#include "check/history/facts.h"
#include "check/history/fetching.h"
#include "check/history/marker_tracker.h"
#include "check/history/queue_tracker.h"
#include "check/history/queues.h"
#include "check/history/work_left.h"
#include "protocol/settings/tiering.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

protocol::Rules as_configured(protocol::Rules rules, const protocol::Settings& settings) {
  if (!settings.flag("transaction.partition.verification.enable"))
    rules.set(protocol::Rule::transaction_verification, false);
  return rules;
}

PartitionState state_of(const Facts& facts, const PartitionFacts& partition, const ReplicaFacts* replica) {
  PartitionState state{partition.leader, -1, partition.leader_epoch, partition.assigned, partition.isr};
  if (partition.leader != sim::no_host) state.leader_id = facts.hosts[partition.leader].broker;
  if (replica != nullptr) {
    state.start = replica->start;
    state.end = replica->log.end();
    state.high_watermark = replica->high_watermark;
  }
  return state;
}

}  // namespace

struct History::State {
  // The trackers that have shown that they have no use for one type of event. Most have none for most.
  struct Indifference {
    const sim::EventType* type = nullptr;
    std::array<bool, 11> trackers{};
  };

  State(sim::World& world, const protocol::Rules& release) : facts(world, release) {}

  Facts facts;
  RecordTracker records{facts};
  MarkerTracker markers{facts};
  GroupTracker groups{facts};
  QueueTracker queues{facts};
  std::array<Indifference, 509> indifferences{};
  // Only an event can change the answer, and it is asked after every turn of a fiber.
  std::optional<bool> caught_up;
};

History::History(sim::World& world, const protocol::Rules& release) : state_(std::make_unique<State>(world, release)) {
  world.observe(*this);
}

History::~History() = default;

const Facts& History::facts() const { return state_->facts; }
const sim::World& History::world() const { return facts().world; }
Sources& History::sources() { return state_->facts.sources; }

QueueTracker& History::queues() {
  state_->caught_up.reset();
  return state_->queues;
}

void History::declare_cluster(std::string_view id, const protocol::Settings& settings, const protocol::Rules& rules,
                              const protocol::FeatureLevels& levels) {
  ClusterFacts& cluster = state_->facts.clusters[state_->facts.world.names().intern(id)];
  cluster.settings = settings;
  state_->facts.has_tiering |= settings.flag(protocol::cluster_tiering_switch);
  cluster.rules = as_configured(rules, settings);
  cluster.levels = levels;
}

void History::declare_release(sim::HostId node, const protocol::Settings& settings, const protocol::Rules& rules) {
  state_->facts.meet_hosts();
  std::vector<RulesFrom>& releases = state_->facts.hosts[node].releases;
  if (!releases.empty() && releases.back().from == never) releases.pop_back();
  releases.push_back({never, as_configured(rules, settings), settings});
}

void History::restore(const protocol::Bug& bug) {
  if (facts().release.has(bug.cured_by)) state_->facts.restored.push_back(bug.cured_by);
}

void History::declare(const ClientDeclaration& client) {
  Facts& facts = state_->facts;
  facts.meet_hosts();
  sim::Names& names = facts.world.names();
  const sim::Name name = names.intern(client.name);
  const GroupId group = client.group.empty() ? none : facts.group_id(names.intern(client.group));
  for (const sim::HostId id : client.hosts) {
    HostFacts& host = facts.hosts[id];
    host.client = name;
    host.rules = client.rules;
    host.is_mirror = client.is_mirror;
    host.declared_group = group;
    host.assigns_by_hand = !client.partitions.empty();
    if (group != none) facts.groups[group].hosts.push_back(id);
  }
  if (client.rules) facts.sources.declare(Source::own_client, group == none ? Side::producer : Side::consumer);
  if (group == none) return;
  facts.groups[group].declared = true;
  if (client.shares) {
    facts.groups[group].is_queue = true;
    facts.queues.try_emplace(facts.groups[group].name);
  }
  if (client.is_mirror) {
    facts.has_mirrors = facts.groups[group].is_mirror = true;
    facts.groups[group].home = group;
  }
  for (const std::vector<std::string>* list : {&client.topics, &client.partitions}) {
    for (const std::string& to : *list)
      state_->groups.subscribe(group, {name, names.intern(to), client.read_committed});
  }
  state_->caught_up.reset();
}

void History::note(std::string text) {
  state_->facts.notes.push_back({facts().world.now(), facts().world.event_count(), std::move(text)});
}

void History::observe(const sim::Event& event) {
  if (event.host == sim::no_host) return;
  State& state = *state_;
  state.caught_up.reset();
  if (event.host >= std::ssize(state.facts.hosts)) state.facts.meet_hosts();
  Facts& facts = state.facts;
  State::Indifference& known = state.indifferences[event.type->id % state.indifferences.size()];
  if (known.type != event.type) known = {event.type};
  const auto offer = [&](size_t tracker, const auto& track) {
    if (!known.trackers[tracker] && !track()) known.trackers[tracker] = true;
  };
  offer(0, [&] { return track_hosts(facts, event); });
  offer(1, [&] { return track_controllers(facts, event); });
  offer(2, [&] { return track_partitions(facts, event); });
  if (facts.has_tiering) offer(3, [&] { return track_tiers(facts, event); });
  offer(4, [&] { return track_sequences(facts, event); });
  offer(5, [&] { return track_commits(facts, event); });
  offer(6, [&] { return state.records.track(event); });
  offer(7, [&] { return state.markers.track(event); });
  offer(8, [&] { return state.groups.track(event); });
  if (!facts.sources.has_programs()) return;
  offer(9, [&] { return track_calls(facts, event); });
  offer(10, [&] { return track_fetches(facts, event); });
}

int64_t History::count(Metric metric, sim::Name scope) const {
  int64_t count = facts().tally.get(metric, scope);
  if (!facts().sources.has_programs() && facts().queues.empty()) return count;
  for (const GroupFacts& group : facts().groups) {
    if (is_judged_by_acknowledgements(facts(), group)) {
      const QueueFacts& queue = facts().queue_of(group);
      count += queue.as_accepted.get(metric, scope) - queue.as_reported.get(metric, scope);
    }
    if (seems_silent(facts(), group))
      count += group.fetching.as_fetched.get(metric, scope) - group.fetching.as_reported.get(metric, scope);
  }
  return count;
}

int64_t History::errors(sim::Name error, sim::Name client) const {
  const auto found = facts().errors.find({client, error});
  return found == facts().errors.end() ? 0 : found->second;
}

std::optional<PartitionState> History::partition(sim::Name name) const {
  const PartitionFacts* partition = facts().find_partition(name);
  if (partition == nullptr) return std::nullopt;
  return state_of(facts(), *partition, partition->replica_on(partition->begun_by));
}

std::optional<PartitionState> History::partition_on(sim::Name name, sim::HostId broker) const {
  const PartitionFacts* partition = facts().find_partition(name);
  const ReplicaFacts* replica = partition != nullptr ? partition->replica_on(broker) : nullptr;
  if (replica == nullptr) return std::nullopt;
  return state_of(facts(), *partition, replica);
}

std::vector<sim::Name> History::partitions_of(sim::Name topic) const {
  std::vector<sim::Name> names;
  if (const auto found = facts().topics.find(topic); found != facts().topics.end()) {
    for (const PartitionId id : found->second.partitions) names.push_back(facts().partitions[id].name);
  }
  return names;
}

bool History::topic_is_led(sim::Name topic) const {
  const auto found = facts().topics.find(topic);
  if (found == facts().topics.end()) return false;
  const std::vector<PartitionId>& ids = found->second.partitions;
  const auto is_led = [this](PartitionId id) { return facts().partitions[id].acting_leader() != nullptr; };
  return !ids.empty() && std::ranges::all_of(ids, is_led);
}

std::vector<sim::HostId> History::followers_of(sim::Name partition) const {
  std::vector<sim::HostId> followers;
  if (const PartitionFacts* found = facts().find_partition(partition)) {
    for (const int32_t broker : found->assigned) {
      const sim::HostId host = facts().broker_host(found->cluster, broker);
      if (host != found->leader && host != sim::no_host) followers.push_back(host);
    }
  }
  return followers;
}

std::optional<RecordName> History::record_at(sim::Name partition, Offset offset, Epoch leader_epoch) const {
  const PartitionId id = facts().partition_ids.get(partition);
  const CopyId copy = id == none ? none : facts().find_copy(facts().partitions[id], offset, leader_epoch);
  if (copy == none) return std::nullopt;
  return facts().records[facts().copies[copy].record].name;
}

const protocol::FeatureLevels& History::feature_levels(sim::Name cluster) const {
  return facts().clusters.at(cluster).levels;
}

int64_t History::registrations_of_controller(sim::Name cluster, int64_t node) const {
  const std::map<int64_t, int64_t>& counts = facts().clusters.at(cluster).controller_registrations;
  return counts.contains(node) ? counts.at(node) : 0;
}

sim::HostId History::active_controller(sim::Name cluster) const {
  const auto found = facts().clusters.find(cluster);
  return found == facts().clusters.end() ? sim::no_host : found->second.controller;
}

bool History::broker_is_up(sim::HostId broker) const {
  return static_cast<size_t>(broker) < facts().hosts.size() && facts().hosts[broker].is_up();
}

bool History::broker_is_in_sync(sim::HostId broker) const {
  if (!broker_is_up(broker)) return false;
  const HostFacts& host = facts().hosts[broker];
  return std::ranges::all_of(facts().partitions, [&](const PartitionFacts& partition) {
    if (!partition.exists() || partition.cluster != host.cluster || !contains(partition.assigned, host.broker))
      return true;
    const ReplicaFacts* replica = partition.replica_on(broker);
    return contains(partition.isr, host.broker) && replica != nullptr && replica->open &&
           partition.holds_committed(*replica);
  });
}

sim::HostId History::coordinator_of(sim::Name id) const {
  const GroupId group = facts().group_ids.get(id);
  const PartitionFacts* partition = facts().find_partition(group != none ? facts().groups[group].offsets_partition
                                                                         : facts().state_partitions.get(id));
  return partition == nullptr ? sim::no_host : partition->leader;
}

bool History::group_is_stable(sim::Name group) const {
  const GroupId id = facts().group_ids.get(group);
  if (id == none || !is_stable(facts(), facts().groups[id])) return false;
  // A dead coordinator's last word does not count.
  const PartitionFacts* offsets = facts().find_partition(facts().groups[id].offsets_partition);
  return offsets == nullptr || offsets->acting_leader() != nullptr;
}

bool History::coordinator_says_stable(sim::Name group) const {
  const GroupId id = facts().group_ids.get(group);
  return id != none && facts().groups[id].state == events::GroupState::stable;
}

bool History::has_subscriptions(sim::Name group) const {
  const GroupId id = facts().group_ids.get(group);
  return id != none && !facts().groups[id].subscriptions.empty();
}

bool History::shares_in_rebalances(sim::HostId host) const {
  if (host >= std::ssize(facts().hosts)) return false;
  const HostFacts& known = facts().hosts[host];
  if (known.declared_group == none || known.assigns_by_hand) return false;
  const events::GroupState state = facts().groups[known.declared_group].state;
  return state != events::GroupState::dead && state != events::GroupState::empty;
}

bool History::caught_up() const {
  const Facts& known = facts();
  const auto group_is_done = [&](const GroupFacts& group) {
    return !is_running(known, group) || (!group.is_rebalancing() && has_caught_up(known, group));
  };
  const auto partition_is_done = [&](const PartitionFacts& partition) {
    return !partition.exists() || (is_replicated(known, partition) && !awaits_marker(known, partition));
  };
  if (!state_->caught_up) {
    state_->caught_up =
        std::ranges::none_of(known.producers, awaits_answers) && std::ranges::all_of(known.groups, group_is_done) &&
        std::ranges::all_of(known.partitions, partition_is_done) &&
        std::ranges::none_of(known.calls.all, [&](const Call& call) { return is_outstanding(known, call); });
  }
  return *state_->caught_up;
}

std::vector<sim::HostId> History::brokers() const {
  std::vector<sim::HostId> ids;
  for (sim::HostId id = 0; id < std::ssize(facts().hosts); ++id) {
    if (facts().hosts[id].broker >= 0) ids.push_back(id);
  }
  return ids;
}

std::vector<sim::HostId> History::object_stores() const {
  std::vector<sim::HostId> ids;
  for (const auto& [name, cluster] : facts().clusters) {
    if (cluster.store != sim::no_host) ids.push_back(cluster.store);
  }
  return ids;
}

std::map<std::string, int32_t> History::partition_counts() const {
  std::map<std::string, int32_t> counts;
  for (const PartitionFacts& partition : facts().partitions) {
    if (partition.exists()) ++counts[facts().text_of(partition.topic)];
  }
  return counts;
}

sim::Name History::error_before_first_record(sim::HostId host, bool in_transactions) const {
  const HostFacts& known = facts().hosts[host];
  const auto is_its = [&](const Record& record) {
    const Send send = facts().sends[record.last_send];
    const bool is_rolled_back =
        in_transactions && send.answer != Answer::failed && send.told != events::TransactionOutcome::committed;
    return record.client == known.client && !is_rolled_back;
  };
  const bool is_idle = known.gave_up_on != sim::Name::none && std::ranges::none_of(facts().records, is_its);
  return is_idle ? known.gave_up_on : sim::Name::none;
}

bool History::had_fault_by(sim::Instant moment) const {
  return std::ranges::any_of(facts().faults, [&](const Fault& fault) {
    return fault.from <= moment && fault.kind != FaultKind::finished && fault.kind != FaultKind::exited;
  });
}

bool History::is_of_framework(sim::Name topic) const { return facts().is_of_framework(topic); }

std::string_view History::why_unseen(Metric metric, std::string_view scope) const {
  const sim::Name name = world().names().find(scope);
  const auto speaks_for_it = [&](const Call& call) { return call.name.producer == name || call.topic == name; };
  if (const std::optional<Gap> gap = facts().sources.gap_of_programs(metric);
      gap && !scope.empty() && std::ranges::none_of(facts().calls.all, speaks_for_it))
    return gap->why;
  if (!facts().sources.is_served() || scope.empty() || facts().topics.contains(name) ||
      facts().find_partition(name) != nullptr)
    return {};
  const sim::Host* host = facts().world.find_host(scope);
  if (host == nullptr) return "no client had that client.id";
  const bool has_worked = std::ranges::count(facts().consumers, host->id(), &ConsumerFacts::host) > 0;
  return side_of(metric) == Side::consumer && !has_worked ? "that client reported no work with POST /history" : "";
}

}  // namespace klamm::check
