// The cures for clients that keep to an old address, or to a connection that has been forgotten.
#include <fmt/format.h>

#include "scenarios/advice/cures.h"

namespace klamm::scenarios {
namespace {

constexpr std::string_view rebootstrap_trigger = "metadata.recovery.rebootstrap.trigger.ms";
constexpr int64_t quick_trigger_ms = 10'000;

// A pipeline or a mirror has two clients, which share its fate.
std::vector<Configurable*> clients_beside(AdviceBuilder& advice, Configurable& client) {
  const ConsumerSpec* consumer = advice.consumer_spec(client);
  if ((consumer == nullptr || !consumer->output) && advice.scenario.find_mirror(client.name) == nullptr)
    return {&client};
  return {&advice.consumer(client.name), &advice.producer(client.name)};
}

void close_idle_first(AdviceBuilder& advice, Configurable& client, int64_t limit_ms) {
  advice.explain("A client must close an idle connection before the network forgets it.");
  for (Configurable* each : clients_beside(advice, client)) {
    // With 0 librdkafka closes none, and with -1 Java.
    if (!each->is_real() && each->settings.integer("connections.max.idle.ms") <= 0)
      advice.set(*each, "connections.max.idle.ms", std::to_string(limit_ms * 3 / 4));
    advice.lower(*each, "connections.max.idle.ms", limit_ms * 3 / 4);
  }
}

void bootstrap_again(AdviceBuilder& advice, Configurable& client, const std::string& broker) {
  const std::vector<Configurable*> all = clients_beside(advice, client);
  if (client.is_real()) {
    return advice.tell(
        fmt::format("have {} bootstrap again: metadata.recovery.strategy=rebootstrap and a short {} (Java from 4.0, "
                    "and librdkafka)",
                    client.name, rebootstrap_trigger));
  }
  if (client.settings.exists(rebootstrap_trigger)) {
    advice.explain("Silent addresses send a client back to bootstrap.servers only after a wait.");
    for (Configurable* each : all) {
      advice.set(*each, "metadata.recovery.strategy", "rebootstrap");
      advice.lower(*each, rebootstrap_trigger, quick_trigger_ms);
    }
  } else if (all.size() == 1) {
    advice.explain("This client never leaves silent addresses for bootstrap.servers.");
    advice.have(client, "rebootstrap, as Java does from 4.0", {"client"}, json_string("java 4.0"));
    advice.change(below(client.path, {"config", std::string{rebootstrap_trigger}}), std::to_string(quick_trigger_ms),
                  fmt::format("set its {}={}", rebootstrap_trigger, quick_trigger_ms));
  }
  if (!advice.empty()) return;
  advice.explain("A client that does not rebootstrap in time needs names that follow the brokers.");
  advice.change(below(advice.brokers(cluster_of(broker)).path, {"advertise"}), json_string("names"),
                "have the brokers advertise such names (`advertise: names`)");
}

}  // namespace

void leave_dead_end(AdviceBuilder& advice, Configurable& client, check::FaultId dead_end) {
  const check::Fault& fault = advice.run.faults[dead_end];
  if (fault.kind == check::FaultKind::forgotten_connection) return close_idle_first(advice, client, fault.amount);
  bootstrap_again(advice, client, advice.run.host(fault.peer).name);
}

}  // namespace klamm::scenarios
