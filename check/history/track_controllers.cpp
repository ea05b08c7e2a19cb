// Who leads the controllers' quorum, and what it has committed.
#include "check/history/facts.h"

namespace klamm::check {
namespace {

struct ControllerHandler {
  Facts& facts;
  const sim::Event& event;

  // The first is enough: after it the checker no longer knows what the cluster has decided.
  void breach(Metric invariant, sim::Name name, int64_t found, int64_t required) const {
    ClusterFacts& cluster = facts.clusters[name];
    if (cluster.broken_at != never) return;
    cluster.broken_at = event.at;
    facts.breaches.push_back({.invariant = invariant,
                              .at = event.at,
                              .host = event.host,
                              .found = found,
                              .required = required,
                              .subject = name});
    for (const HostFacts& host : facts.hosts) {
      const std::string_view text = facts.text_of(host.name);
      if (text == events::scoped_name(facts.text_of(name), without_cluster(text)))
        cluster.metadata_damage = std::max(cluster.metadata_damage, host.metadata_damage);
    }
  }

  // The controllers begin again from nothing.
  void forget_topics(sim::Name name) const {
    ClusterFacts& cluster = facts.clusters[name];
    cluster.metadata_offset = -1;
    cluster.unclean_election.clear();
    for (PartitionFacts& partition : facts.partitions) {
      if (partition.cluster != name || !partition.exists()) continue;
      partition.deleted_at = event.at;
      partition.forgotten_by = facts.hosts[event.host].metadata_damage;
      facts.topics.erase(partition.topic);
    }
  }

  void on(const events::ControllerElected& elected) const {
    ClusterFacts& cluster = facts.clusters[elected.cluster];
    const bool has_forgotten =
        elected.epoch <= cluster.controller_epoch && facts.hosts[event.host].metadata_damage != none;
    const auto [holder, is_first] = cluster.controllers.try_emplace(elected.epoch, event.host);
    if (has_forgotten) {
      breach(Metric::committed_metadata_is_kept, elected.cluster, 0, cluster.metadata.end());
      forget_topics(elected.cluster);
    } else if (!is_first) {
      breach(Metric::one_controller_per_epoch, elected.cluster, elected.epoch, holder->second);
    }
    if (elected.epoch <= cluster.controller_epoch && !has_forgotten) return;
    cluster.controller = event.host;
    cluster.controller_epoch = elected.epoch;
    facts.role_changes.push_back({event.at, event.host, RoleChange::Kind::became_controller});
  }

  void on(const events::MetadataCommitted& batch) const {
    LogEpochs& log = facts.clusters[batch.cluster].metadata;
    if (batch.base_offset >= log.end()) {
      log.append(batch.base_offset, batch.end_offset, batch.epoch);
    } else if (!log.holds(batch.base_offset, batch.epoch)) {
      breach(Metric::committed_metadata_is_kept, batch.cluster, batch.base_offset, log.end());
    }
  }

  void on(const events::UncleanElectionSet& set) const {
    ClusterFacts& cluster = facts.clusters[set.cluster];
    if (cluster.advance_to(set.metadata_offset)) cluster.unclean_election[set.topic] = set.value;
  }

  void on(const events::FeatureLevelSet& set) const {
    ClusterFacts& cluster = facts.clusters[set.cluster];
    const std::string& name = facts.text_of(set.feature);
    if (!cluster.advance_to(set.metadata_offset) || protocol::level_in(cluster.levels, name) == set.level) return;
    protocol::set_level(cluster.levels, name, static_cast<int16_t>(set.level));
    protocol::Rules rules = cluster.rules.value_or(facts.release);
    protocol::follow_levels(rules, cluster.levels);
    cluster.rules_at_levels.push_back({event.at, rules});
  }

  void on(const events::ControllerRegistered& registered) const {
    ClusterFacts& cluster = facts.clusters[registered.cluster];
    if (cluster.advance_to(registered.metadata_offset)) ++cluster.controller_registrations[registered.node];
  }
};

}  // namespace

bool track_controllers(Facts& facts, const sim::Event& event) {
  return dispatch<events::MetadataCommitted, events::ControllerElected, events::UncleanElectionSet,
                  events::FeatureLevelSet, events::ControllerRegistered>(event, ControllerHandler{facts, event});
}

}  // namespace klamm::check
