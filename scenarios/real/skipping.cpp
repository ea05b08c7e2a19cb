#include "scenarios/real/skipping.h"

#include "scenarios/model/group_protocol.h"

namespace klamm::real {

void set_skip_margins(const scenarios::Scenario& scenario, sim::World& world) {
  // For what follows a timeout or a sweep: the abort of a transaction, the cleaner's pause, a rebalance.
  constexpr sim::Duration aftermath = 30s;
  sim::Duration timeout{0};
  const auto await_transactions = [&](const protocol::Settings& settings) {
    timeout = std::max(timeout, settings.duration("transaction.timeout.ms"));
  };
  for (const scenarios::ProducerSpec& producer : scenario.producers) {
    if (producer.transaction) await_transactions(producer.settings);
  }
  for (const scenarios::ConsumerSpec& consumer : scenario.consumers) {
    timeout = std::max(timeout, session_timeout_of(scenario, consumer));
    if (consumer.output) await_transactions(consumer.output->settings);
  }
  for (const scenarios::MirrorSpec& mirror : scenario.mirrors)
    timeout = std::max(timeout, session_timeout_of(scenario, mirror));

  sim::Duration sweep{0};
  for (const scenarios::ClusterSpec& cluster : scenario.clusters) {
    sweep = std::max(sweep, cluster.settings.duration("log.retention.check.interval.ms"));
    if (!scenario.consumers.empty() || !scenario.mirrors.empty())
      sweep = std::max(sweep, cluster.settings.duration("offsets.retention.check.interval.ms"));
  }
  world.set_skip_margins(timeout + aftermath, sweep + aftermath);
}

}  // namespace klamm::real
