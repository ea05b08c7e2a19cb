#include "search/tuning.h"

#include <algorithm>

#include "search/draw.h"

namespace klamm::search {
namespace {

constexpr int64_t percent_varied = 25;

void vary(protocol::Settings& settings, std::string_view name, const std::vector<int64_t>& values) {
  // Both are drawn in any case, so that stating one setting leaves the draws for the others as they were.
  const bool varied = draw_chance(percent_varied);
  const int64_t value = draw_one(values);
  if (varied && settings.exists(name) && !settings.is_stated(name)) settings.set(name, std::to_string(value));
}

bool may_skip(const scenarios::Scenario& scenario) {
  const scenarios::Verb skip{"skip"};
  return (scenario.faults && std::ranges::count(scenario.faults->kinds, skip) > 0) ||
         std::ranges::count(scenario.steps, skip, &scenarios::Step::verb) > 0 ||
         std::ranges::count(scenario.meanwhile, skip, &scenarios::Step::verb) > 0;
}

void vary_cluster(scenarios::ClusterSpec& cluster, bool skips) {
  protocol::Settings& settings = cluster.settings;
  protocol::Settings& of_controllers = cluster.controller_settings ? *cluster.controller_settings : settings;
  const bool zookeeper = cluster.rules.has(protocol::Rule::zookeeper);
  if (!settings.is_stated("broker.heartbeat.interval.ms")) {
    vary(of_controllers, zookeeper ? "zookeeper.session.timeout.ms" : "broker.session.timeout.ms", {5000, 6000, 20000});
  }
  if (!settings.is_stated("replica.fetch.wait.max.ms")) vary(settings, "replica.lag.time.max.ms", {2000, 5000, 10000});
  // Each idle auto-commit would roll a segment and wake the cleaner, so `skip` would have to wait out every one.
  if (!skips && !settings.is_stated("log.roll.hours")) vary(settings, "log.roll.ms", {2000, 10000, 30000});
  vary(settings, "replica.fetch.max.bytes", {1, 300, 2000});
  vary(settings, "replica.fetch.backoff.ms", {100, 300, 3000});
  vary(settings, "replica.high.watermark.checkpoint.interval.ms", {1000, 30000});
  vary(settings, "log.index.interval.bytes", {1, 500});
  vary(of_controllers, "leader.imbalance.check.interval.seconds", {3, 10, 30});
}

void vary_producer(protocol::Settings& settings) {
  // A longer linger could pass a stated delivery timeout, which the client refuses.
  const bool has_room = settings.duration("delivery.timeout.ms") > settings.duration("request.timeout.ms") + 1s;
  if (has_room) vary(settings, "linger.ms", {0, 20, 300});
  vary(settings, "batch.size", {1, 400, 2000});
  vary(settings, "retry.backoff.ms", {20, 500});
  vary(settings, "metadata.max.age.ms", {1000, 10000});
}

void vary_consumer(protocol::Settings& settings) {
  vary(settings, "max.poll.records", {1, 10});
  vary(settings, "max.partition.fetch.bytes", {1, 1000});
  vary(settings, "metadata.max.age.ms", {2000, 10000});
}

bool is_java(const scenarios::ClientSpec& client) { return !client.rules.has(protocol::Rule::librdkafka); }

}  // namespace

void vary_tuning(scenarios::Scenario& scenario) {
  const sim::Duration latency = draw_duration(1ms, 16ms);
  if (draw_chance(50) && scenario.network == scenarios::NetworkSpec{}) scenario.network = {latency, latency};
  for (scenarios::ClusterSpec& cluster : scenario.clusters) vary_cluster(cluster, may_skip(scenario));
  for (scenarios::ProducerSpec& producer : scenario.producers) {
    if (is_java(producer)) vary_producer(producer.settings);
  }
  for (scenarios::ConsumerSpec& consumer : scenario.consumers) {
    if (is_java(consumer)) vary_consumer(consumer.settings);
  }
}

}  // namespace klamm::search
