// Which rules held, on which brokers and when.
#include <algorithm>
#include <ranges>

#include "check/history/facts.h"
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

}  // namespace

bool Facts::has_rule(Rule rule, sim::Name cluster, sim::HostId client, const Reach& reach) const {
  const Rules* own = client != sim::no_host && hosts[client].rules ? &*hosts[client].rules : nullptr;
  if (own != nullptr && !own->has(rule)) return false;
  return brokers_pass(*this, rule, cluster, reach, [&](const Rules& brokers) {
    const bool needs_epochs = own != nullptr && rule == Rule::consumer_detects_truncation;
    return brokers.has(rule) && (!needs_epochs || brokers.max_version(protocol::ApiKey::metadata) >=
                                                      own->first_metadata_version_with_epochs());
  });
}

bool Facts::promises(Rule rule, sim::Name cluster, sim::HostId client, const Reach& reach) const {
  if (std::ranges::count(restored, rule) == 0) return has_rule(rule, cluster, client, reach);
  return client == sim::no_host || !hosts[client].rules || Rules{hosts[client].rules->release()}.has(rule);
}

bool Facts::has_had_rule(Rule rule, sim::Name cluster) const {
  return !brokers_pass(*this, rule, cluster, {}, [rule](const Rules& brokers) { return !brokers.has(rule); });
}

const protocol::Settings& Facts::settings_of(sim::HostId node, sim::Name cluster) {
  for (const RulesFrom& installed : hosts[node].releases | std::views::reverse) {
    if (installed.from != never) return installed.settings;
  }
  return clusters[cluster].settings;
}

}  // namespace klamm::check
