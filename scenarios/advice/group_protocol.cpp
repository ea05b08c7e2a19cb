// The cures that depend on a group's protocol. Under the consumer protocol (KIP-848) the brokers keep the timeouts.
#include "scenarios/model/group_protocol.h"

#include <fmt/core.h>

#include <algorithm>

#include "clients/consumer/consumer_config.h"
#include "scenarios/advice/cures.h"

namespace klamm::scenarios {
namespace {

using protocol::Rule;

const GroupSpec* stated_group(const AdviceBuilder& advice, const Configurable& consumer) {
  return consumer.spec != nullptr ? group_of(advice.scenario, *consumer.spec) : nullptr;
}

// `timeout` is "session.timeout.ms" or "heartbeat.interval.ms", here and below.
int64_t group_timeout(AdviceBuilder& advice, const Configurable& consumer, const std::string& timeout) {
  return settings_of_group(brokers_of(advice, consumer).settings, stated_group(advice, consumer))
      .integer("consumer." + timeout);
}

// Where it is stated for the group, there; else for all. Either must lie within the brokers' bounds.
void set_group_timeout(AdviceBuilder& advice, const Configurable& consumer, const std::string& timeout,
                       int64_t millis) {
  Configurable& brokers = brokers_of(advice, consumer);
  const std::string name = "consumer." + timeout;
  if (const GroupSpec* group = stated_group(advice, consumer); group != nullptr && group->settings.is_stated(name)) {
    advice.change({"groups", group->name, "config", name}, std::to_string(millis),
                  fmt::format("set {}={} on the group {}", name, millis, group->name));
  } else {
    advice.set(brokers, "group." + name, std::to_string(millis));
  }
  advice.lower(brokers, "group.consumer.min." + timeout, millis);
  advice.raise(brokers, "group.consumer.max." + timeout, millis);
}

}  // namespace

bool speaks_consumer_protocol(const Configurable& consumer) {
  return clients::asks_for_consumer_protocol(consumer.settings);
}

std::optional<int64_t> session_of(AdviceBuilder& advice, const Configurable& consumer) {
  if (speaks_consumer_protocol(consumer)) return group_timeout(advice, consumer, "session.timeout.ms");
  return consumer.is_real() ? std::nullopt : std::optional{consumer.settings.integer("session.timeout.ms")};
}

void set_group_session(AdviceBuilder& advice, const Configurable& consumer, int64_t millis) {
  millis = std::min<int64_t>(millis, INT32_MAX);
  set_group_timeout(advice, consumer, "session.timeout.ms", millis);
  if (group_timeout(advice, consumer, "heartbeat.interval.ms") * 2 > millis)
    set_group_timeout(advice, consumer, "heartbeat.interval.ms", millis / 3);
}

void hand_over_sooner(AdviceBuilder& advice, const Configurable& consumer) {
  constexpr int64_t quick_heartbeat_ms = 1000;
  if (group_timeout(advice, consumer, "heartbeat.interval.ms") >= 2 * quick_heartbeat_ms)
    set_group_timeout(advice, consumer, "heartbeat.interval.ms", quick_heartbeat_ms);
}

void rebalance_incrementally(AdviceBuilder& advice, const Postmortem::Group& group) {
  advice.otherwise("Keep the work of each poll short, as the whole group waits for it.");
  std::vector<Configurable*> members;
  members.reserve(group.clients.size());
  for (const std::string& client : group.clients) members.push_back(&advice.consumer(client));
  const auto all_have = [&](Rule rule) {
    return std::ranges::all_of(members,
                               [&](const auto* each) { return each->spec == nullptr || each->spec->rules.has(rule); });
  };
  const auto can_switch = [&](const Configurable* each) {
    return clients::stated_classic_settings(each->settings).empty() &&
           lack_of_consumer_protocol(advice.cluster_spec(brokers_of(advice, *each).name)).empty();
  };
  if (all_have(Rule::consumer_group_protocol) && std::ranges::all_of(members, can_switch)) {
    advice.explain("Under the consumer protocol, only a partition that moves waits for its holder.");
    for (Configurable* member : members) advice.set(*member, "group.protocol", "consumer");
  } else if (all_have(Rule::records_during_rebalance)) {
    advice.explain("Cooperative members read on during a rebalance.");
    for (Configurable* member : members) {
      if (speaks_consumer_protocol(*member)) continue;
      advice.set(*member, "partition.assignment.strategy",
                 member->is_librdkafka() ? "cooperative-sticky"
                                         : "org.apache.kafka.clients.consumer.CooperativeStickyAssignor");
    }
  }
}

void allow_migration(AdviceBuilder& advice, const Configurable& consumer) {
  advice.set(brokers_of(advice, consumer), "group.consumer.migration.policy", "bidirectional");
}

void offer_protocol(AdviceBuilder& advice, const Configurable& consumer) {
  const ConsumerSpec* spec = advice.consumer_spec(consumer);
  const bool shares = spec != nullptr && spec->shares;
  if (!shares && !speaks_consumer_protocol(consumer)) return;
  upgrade_for(advice, shares ? Rule::share_groups : Rule::consumer_group_protocol, brokers_of(advice, consumer).name,
              nullptr);
}

}  // namespace klamm::scenarios
