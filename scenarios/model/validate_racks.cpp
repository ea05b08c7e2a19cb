// Racks, and the addresses of brokers.
#include <algorithm>

#include "scenarios/model/limits.h"
#include "scenarios/model/validation.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

std::vector<std::string_view> racks_among(std::span<const ClusterSpec> clusters) {
  std::vector<std::string_view> names;
  for (const ClusterSpec& cluster : clusters) {
    for (const std::string& rack : cluster.racks) {
      if (std::ranges::count(names, rack) == 0) names.emplace_back(rack);
    }
  }
  return names;
}

std::string_view spelt_among(std::span<const ClusterSpec> clusters, std::string_view name) {
  for (const std::string_view rack : racks_among(clusters)) {
    if (equal_ignoring_case(rack, name)) return rack;
  }
  return {};
}

bool may_be_broker(const ScenarioBuilder& builder, const Target& target) {
  const auto has_broker_as_controller = [](const ClusterSpec& each) {
    return each.combined || each.has_real_zookeeper();
  };
  switch (target.kind) {
    case Target::Kind::host: return builder.is(target.name, {Named::Kind::broker});
    case Target::Kind::client:
    case Target::Kind::clients: return false;
    case Target::Kind::controller:
    case Target::Kind::controllers: return std::ranges::any_of(builder.scenario.clusters, has_broker_as_controller);
    default: return true;
  }
}

}  // namespace

void add_rack(const ScenarioBuilder& builder, const Origin& at, ClusterSpec& cluster, std::string_view name) {
  const std::string rack = at.word(name);
  check_name(at, rack, "rack");
  at.within(std::ssize(cluster.racks) + 1, 1, limits::brokers);
  std::string known{spelt_among(builder.scenario.clusters, rack)};
  if (known.empty()) known = spelt_among({&cluster, 1}, rack);
  cluster.racks.push_back(known.empty() ? rack : known);
}

std::string checked_rack(const ScenarioBuilder& builder, const Origin& at, std::string_view name) {
  const std::string rack = at.word(name);
  const std::vector<ClusterSpec>& clusters = builder.scenario.clusters;
  if (const std::string_view known = spelt_among(clusters, rack); !known.empty()) return std::string{known};
  const std::vector<std::string_view> names = racks_among(clusters);
  at.refuse("unknown rack " + in_quotes(rack) +
            (names.empty() ? "; give the cluster some, as in 'racks: [a, b, c]'" : suggestion(rack, names)));
}

void check_moves(const ScenarioBuilder& builder, const Origin& at, const Targets& targets) {
  if (builder.served)
    at.refuse("under 'serve' brokers keep their ports; run the client as one of 'programs' to readdress them");
  for (const Target& target : targets) {
    if (!may_be_broker(builder, target))
      at.refuse(in_quotes(target.text()) +
                " is no broker; only brokers advertise an address, and others are found by name");
  }
}

void advertise_for_moves(Scenario& scenario) {
  const Verb readdress{"readdress"};
  const bool is_drawn = scenario.faults && std::ranges::count(scenario.faults->kinds, readdress) > 0;
  if (!is_drawn && !scenario.any_step([&](const Step& step) { return step.verb == readdress; })) return;
  for (ClusterSpec& cluster : scenario.clusters)
    cluster.advertised = cluster.advertised.value_or(Advertised::addresses);
}

sim::Duration checked_idle_limit(const Origin& at, sim::Duration limit) {
  if (limit < std::chrono::milliseconds{1}) at.refuse("a connection must be allowed to idle for at least 1ms");
  return limit;
}

}  // namespace klamm::scenarios
