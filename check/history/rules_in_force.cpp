// Which rules held, on which brokers and when.
#include "check/history/rules_in_force.h"

#include <algorithm>
#include <ranges>

#include "protocol/api_key.h"

namespace klamm::check {
namespace {

using protocol::Rule;
using protocol::Rules;

bool held_throughout(const Rules& first, const std::vector<RulesFrom>& later, const Reach& reach, const auto& test) {
  for (const RulesFrom& each : later | std::views::reverse) {
    if (each.from == never || each.from > reach.until) continue;
    if (!test(each.rules)) return false;
    if (each.from < reach.since) return true;
  }
  return test(first);
}

// `rule` is what the test is about.
bool brokers_pass(const Facts& facts, Rule rule, sim::Name name, const Reach& reach, const auto& test) {
  const auto found = facts.clusters.find(name);
  if (found == facts.clusters.end()) return test(facts.release);
  const ClusterFacts& cluster = found->second;
  const Rules& first = cluster.rules ? *cluster.rules : facts.release;
  if (protocol::hangs_on_features(rule)) return held_throughout(first, cluster.rules_at_levels, reach, test);
  bool has_any = false;
  for (sim::HostId id = 0; id < std::ssize(facts.hosts); ++id) {
    const HostFacts& host = facts.hosts[id];
    const bool is_involved =
        reach.replicas_of == nullptr || std::ranges::count(reach.replicas_of->replicas, id, &ReplicaFacts::host) > 0;
    if (host.broker < 0 || host.cluster != name || !is_involved) continue;
    if (!held_throughout(first, host.releases, reach, test)) return false;
    has_any = true;
  }
  return has_any || test(first);
}

const Rules* rules_of_client(const Facts& facts, sim::HostId client) {
  return client != sim::no_host && facts.hosts[client].rules ? &*facts.hosts[client].rules : nullptr;
}

// `client` is null for one whose release is not known.
bool have_between_them(Rule rule, const Rules& brokers, const Rules* client) {
  if (client == nullptr) return brokers.has(rule);
  if (!client->has(rule)) return false;
  if (rule == Rule::no_records_after_revoking_commit) return true;  // brokers have no part in it
  return brokers.has(rule) &&
         (rule != Rule::consumer_detects_truncation ||
          brokers.max_version(protocol::ApiKey::metadata) >= client->first_metadata_version_with_epochs());
}

}  // namespace

Reach reach_of_cut_position(const Facts& facts, const PartitionFacts& partition, Offset offset) {
  const auto cut = std::ranges::find_if(partition.terms, [&](const Term& term) { return term.cuts_offset(offset); });
  if (cut == partition.terms.end()) return {};
  const auto is_first_there = [&](CopyId id) {
    return facts.copies[id].earlier_at_offset == none && facts.copies[id].at < cut->at;
  };
  // What was cut may be a marker, which has no copy.
  for (Offset below = offset; below >= 0; below = below - 1) {
    if (const CopyId id = facts.find_copy_if(partition, below, is_first_there); id != none)
      return {.since = facts.copies[id].at - default_metadata_age};
  }
  return {};
}

// A broker that a fault or an intercept keeps from the controller goes on with the levels that it has.
sim::Instant levels_known_at(const Facts& facts, sim::Instant moment) {
  sim::Instant calm_from = moment - time_to_recover;
  for (sim::Instant before = never; calm_from < before;) {
    before = calm_from;
    const auto go_back_over = [&](sim::Instant from, sim::Instant until) {
      if (until >= calm_from) calm_from = std::min(calm_from, from - time_to_recover);
    };
    for (const Fault& fault : facts.faults | std::views::reverse) {
      if (facts.hosts[fault.host].is_node() && fault.from <= moment) go_back_over(fault.from, fault.until);
    }
    for (const Note& note : facts.notes | std::views::reverse) go_back_over(note.at, note.at);
  }
  return calm_from;
}

bool Facts::has_rule(Rule rule, sim::Name cluster, sim::HostId client, const Reach& reach) const {
  const Rules* own = rules_of_client(*this, client);
  return brokers_pass(*this, rule, cluster, reach,
                      [&](const Rules& brokers) { return have_between_them(rule, brokers, own); });
}

bool Facts::promises(Rule rule, sim::Name cluster, sim::HostId client, const Reach& reach) const {
  if (std::ranges::count(restored, rule) == 0) return has_rule(rule, cluster, client, reach);
  return client == sim::no_host || !hosts[client].rules || Rules{hosts[client].rules->release()}.has(rule);
}

bool Facts::has_had_rule(Rule rule, sim::Name cluster, sim::HostId client, const Reach& reach) const {
  const Rules* own = rules_of_client(*this, client);
  return !brokers_pass(*this, rule, cluster, reach,
                       [&](const Rules& brokers) { return !have_between_them(rule, brokers, own); });
}

const protocol::Settings& Facts::settings_of(sim::HostId node, sim::Name cluster) {
  for (const RulesFrom& installed : hosts[node].releases | std::views::reverse) {
    if (installed.from != never) return installed.settings;
  }
  return clusters[cluster].settings;
}

}  // namespace klamm::check
