// The cures that change where replicas and controllers are, and which replica a consumer reads.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "scenarios/advice/cures.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using BrokerIds = std::set<int32_t>;

// The racks that these first hosts of the cluster are in.
int64_t racks_of_first(const Racks& racks, int32_t hosts) {
  return std::ssize(std::set(racks.begin(), racks.begin() + std::min<int64_t>(hosts, std::ssize(racks))));
}

// Each rack once, and new ones up to that count.
Racks with_enough_racks(const Racks& racks, int64_t count) {
  Racks more;
  for (const std::string& rack : racks) {
    if (std::ranges::count(more, rack) == 0) more.push_back(rack);
  }
  for (int number = 0; std::ssize(more) < count; ++number) {
    std::string name = number < 26 ? std::string(1, static_cast<char>('a' + number)) : fmt::format("rack-{}", number);
    const auto is_it = [&](const std::string& known) { return equal_ignoring_case(known, name); };
    if (std::ranges::none_of(more, is_it)) more.push_back(std::move(name));
  }
  return more;
}

void state_racks(AdviceBuilder& advice, const ClusterSpec& cluster, const Racks& racks, std::string_view deed) {
  advice.change(below(advice.brokers(cluster.name).path, {"racks"}),
                fmt::format("[{}]", fmt::join(mapped(racks, json_string), ",")),
                fmt::format("{} (`racks: [{}]`)", deed, fmt::join(racks, ", ")));
}

// The most brokers that went down at one instant with a replica of the partition, and were down in that time.
BrokerIds down_together(const Postmortem& run, const Postmortem::Partition& partition, sim::Instant from,
                        sim::Instant to) {
  std::map<sim::Instant, BrokerIds> strokes;
  for (const check::Fault& fault : run.faults) {
    if (!check::takes_down(fault.kind) || fault.from > to || fault.until < from) continue;
    const Postmortem::Host host = run.host(fault.host);
    // Both sides of a partition lose touch, and neither is down.
    if (host.broker >= 0 && cluster_of(host.name) == cluster_of(partition.topic) &&
        fault.kind != check::FaultKind::blocked)
      strokes[fault.from].insert(static_cast<int32_t>(host.broker));
  }
  BrokerIds worst;
  const auto replicas_in = [&](const BrokerIds& ids) {
    return std::ranges::count_if(partition.assigned, [&](int32_t id) { return ids.contains(id); });
  };
  for (const auto& [at, ids] : strokes) {
    if (replicas_in(ids) > replicas_in(worst)) worst = ids;
  }
  return worst;
}

// One rack for the brokers that fail together, and the others dealt out over the rest.
Racks racks_around(const BrokerIds& together, int32_t brokers, int64_t count) {
  Racks names = with_enough_racks({}, count);
  const auto is_elsewhere = [&](int32_t id) { return rack_of(names, id) != rack_of(names, *together.begin()); };
  if (std::ranges::none_of(together, is_elsewhere)) return names;
  Racks racks;
  racks.reserve(brokers);
  for (int32_t id = 1, others = 0; id <= brokers; ++id)
    racks.push_back(names[together.contains(id) ? 0 : 1 + others++ % (count - 1)]);
  return racks;
}

// Keeps each leader, and as many followers as are in racks of their own.
void reassign_over_racks(AdviceBuilder& advice, const TopicSpec& topic, const Racks& racks, int32_t brokers) {
  Assignment spread;
  for (const std::vector<int32_t>& stated : topic.assignment) {
    std::vector<int32_t> candidates = stated;
    for (int32_t id = 1; id <= brokers; ++id) candidates.push_back(id);
    std::vector<int32_t>& ids = spread.emplace_back();
    std::set<std::string> used;
    for (const int32_t id : candidates) {
      if (ids.size() < stated.size() && used.insert(rack_of(racks, id)).second) ids.push_back(id);
    }
  }
  if (spread == topic.assignment) return;
  const auto lists =
      mapped(spread, [](const std::vector<int32_t>& ids) { return fmt::format("[{}]", fmt::join(ids, ",")); });
  advice.change({"topics", topic.name, "assignment"}, fmt::format("[{}]", fmt::join(lists, ",")),
                fmt::format("assign each partition of {} to brokers in different racks", topic.name));
}

}  // namespace

bool spread_replicas(AdviceBuilder& advice, const Postmortem::Partition& partition, sim::Instant from,
                     sim::Instant to) {
  using Kind = Target::Kind;
  const ClusterSpec& cluster = advice.cluster_spec(cluster_of(partition.topic));
  const BrokerIds together = down_together(advice.run, partition, from, to);
  const int64_t replicas = std::ssize(partition.assigned);
  const int64_t hit = std::ranges::count_if(partition.assigned, [&](int32_t id) { return together.contains(id); });
  // Steps that go by roles would find the replicas wherever they are.
  if (hit == 0 || replicas - hit >= partition.min_isr || replicas > cluster.brokers ||
      aims_at(advice.scenario, {}, {Kind::followers, Kind::follower, Kind::leader, Kind::brokers, Kind::all}))
    return false;

  const bool by_rack = aims_at(advice.scenario, {}, {Kind::rack});
  const auto shares_the_rack = [&](int32_t id) {
    return rack_of(cluster.racks, id) == rack_of(cluster.racks, *together.begin());
  };
  if (!std::ranges::all_of(together, shares_the_rack)) return false;
  const bool needs_every_replica = partition.min_isr == replicas;
  if (partition.min_isr > replicas || (needs_every_replica && (!by_rack || replicas < 3))) return false;

  const int64_t count = std::max<int64_t>(replicas, std::min(cluster.brokers, 3));
  if (cluster.racks.empty() && cluster.brokers - std::ssize(together) < count - 1) return false;
  Racks racks = cluster.racks;
  if (racks.empty()) {
    racks = racks_around(together, cluster.brokers, count);
    state_racks(advice, cluster, racks,
                "give the brokers that fail together one broker.rack, so that Kafka places replicas apart");
  } else if (racks_of_first(racks, cluster.brokers) < replicas) {
    if (!by_rack) return false;
    racks = with_enough_racks(racks, count);
    state_racks(advice, cluster, racks, "have a rack for each replica");
  }
  if (const TopicSpec* topic = advice.scenario.find_topic(partition.topic))
    reassign_over_racks(advice, *topic, racks, cluster.brokers);
  if (needs_every_replica) advice.lower(advice.topic(partition.topic), "min.insync.replicas", replicas - 1);
  if (advice.empty()) return false;

  if (by_rack && cluster.controllers < 3) spread_controllers(advice, cluster.name);
  const auto names =
      mapped(together, [&](int32_t id) { return in_cluster(cluster.name, fmt::format("broker-{}", id)); });
  advice.explain(
      fmt::format("Placement is the cause: the loss of {} took {} of the {} replicas of a partition of {} at once.",
                  by_rack ? "rack " + rack_of(cluster.racks, *together.begin()) : list_text(names), hit, replicas,
                  partition.topic));
  return true;
}

bool spread_controllers(AdviceBuilder& advice, std::string_view cluster) {
  const ClusterSpec& spec = advice.cluster_spec(cluster);
  if (spec.racks.empty() || !aims_at(advice.scenario, {}, {Target::Kind::rack}) || spec.has_real_zookeeper())
    return false;
  const bool lacks_racks = racks_of_first(spec.racks, 3) < 3;
  if (!lacks_racks && spec.controllers >= 3) return false;
  advice.explain("Placement is the cause: one rack holds most of the controllers.");
  if (lacks_racks) state_racks(advice, spec, with_enough_racks(spec.racks, 3), "use three racks");
  if (spec.controllers < 3)
    advice.change(below(advice.brokers(cluster).path, {"controllers"}), "3", "run 3 controllers, one in each rack");
  return true;
}

void outrun_follower(AdviceBuilder& advice, Configurable& consumer, const check::Explanation& explanation) {
  constexpr int64_t short_wait_ms = 50;
  constexpr int64_t short_stay_ms = 10'000;
  Configurable& brokers = advice.brokers(cluster_of(advice.run.partitions[explanation.evidence.partition].topic));
  if (explanation.evidence.fault == check::none) {
    advice.explain("With no new records, that answer comes only when the follower's fetch has waited its time.");
    advice.lower(brokers, "replica.fetch.wait.max.ms", short_wait_ms);
  } else if (!consumer.is_librdkafka() && explanation.length > 2 * sim::millis(short_stay_ms) &&
             advice.cluster_spec(brokers.name).rules.has(protocol::Rule::read_replica_is_in_sync)) {
    const check::Evidence& evidence = explanation.evidence;
    // The leader would name the follower again for as long as it is in the ISR.
    if (advice.run.isr_shrank(evidence.partition, evidence.at, evidence.at + explanation.length + 1s))
      advice.lower(brokers, "replica.lag.time.max.ms", short_stay_ms);
    advice.explain(
        "A consumer leaves a follower for good only once that is out of the ISR and the leader is asked again.");
    advice.lower(consumer, "metadata.max.age.ms", short_stay_ms);
  }
  if (!advice.empty()) return;
  advice.explain("Only the leader always has the newest records.");
  if (consumer.is_real())
    return advice.tell(fmt::format("have {} read from leaders, without client.rack", consumer.name));
  advice.change(below(consumer.path, {"config", "client.rack"}), json_string(""),
                fmt::format("have {} read from leaders, without client.rack", consumer.name));
}

}  // namespace klamm::scenarios
