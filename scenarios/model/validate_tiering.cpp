// Tiered storage: its settings, and what can befall the object store.
#include <fmt/core.h>

#include "protocol/settings/tiering.h"
#include "scenarios/model/in_effect.h"
#include "scenarios/model/validation.h"
#include "sim/text/units.h"
#include "sim/text/words.h"

namespace klamm::scenarios {

void check_tiering_switch(const ScenarioBuilder& builder, const Place& place, const protocol::Settings& settings,
                          std::string_view name, std::string_view value) {
  const bool is_switch = name == protocol::cluster_tiering_switch || name == protocol::topic_tiering_switch;
  if (!is_switch || !parse_flag(trim(value))) return;
  if (!settings.exists(name)) {
    throw BadInput(place,
                   fmt::format("{}: tiered storage needs Kafka 3.6, and this is {}", name, settings.release().name()));
  }
  if (builder.real) {
    throw BadInput(place,
                   fmt::format("{}: real brokers cannot have tiered storage, as Kafka's jars hold no plug-in for "
                               "an object store; run this on the model",
                               name));
  }
}

void check_tiered_cluster(const Origin& at, const ClusterSpec& cluster) {
  if (cluster.has_object_store() && cluster.log_directories().size() > 1 &&
      !cluster.rules.has(protocol::Rule::tiering_with_several_directories))
    at.refuse(fmt::format("tiered storage with several log.dirs needs Kafka 3.8, and this is {}",
                          cluster.settings.release().name()));
}

void check_tiered_topic(const ScenarioBuilder& builder, const Origin& at, const TopicSpec& topic) {
  const ClusterSpec& cluster = builder.cluster_of_name(at, topic.name);
  for (const protocol::Settings* node : {&cluster.settings, &settings_of_controllers(cluster)}) {
    if (const std::optional<std::string> conflict = protocol::tiering_conflict(*node, topic.settings, false))
      at.fail(fmt::format("topic {}: {}", in_quotes(topic.name), *conflict));
  }
}

void check_store_step(const ScenarioBuilder& builder, const Origin& at, const Step& step) {
  for (const Target& target : step.targets) {
    const bool destroys = step.verb == Verb{"wipe"} || step.verb == Verb{"corrupt"};
    if (destroys && builder.is(target.name, {Named::Kind::object_store}))
      at.refuse(in_quotes(target.name) + " keeps what it has stored; use kill, isolate, slow or fail_disk");
  }
}

}  // namespace klamm::scenarios
