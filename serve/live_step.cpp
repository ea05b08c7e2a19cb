#include "serve/live_step.h"

#include <fmt/core.h>

#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"

namespace klamm::serve {

scenarios::Step read_live_step(std::string_view text, const scenarios::Scenario& scenario, const Present& present) {
  using namespace scenarios;
  using Kind = Context::Kind;
  if (std::ssize(text) > limits::file_bytes)
    throw BadInput({"step"}, fmt::format("this is past the limit of {} MiB", limits::file_bytes >> 20));
  const Source source{"step", text};
  const Node root = parse_document(source);
  if (!root.is_map()) root.fail("expected one step, such as {\"kill\": \"broker-1\"}");

  Context context;
  context.scenario = scenario;
  context.served = true;
  for (const ClusterSpec& cluster : scenario.clusters) {
    for (int32_t id = 1; id <= present.brokers.at(cluster.name); ++id) context.add_broker(root, cluster.name);
    for (int32_t id = 1; !cluster.combined && id <= cluster.controllers; ++id)
      context.add_host(root, in_cluster(cluster.name, fmt::format("controller-{}", id)), Kind::controller);
  }
  if (present.has_registry) context.add_host(root, "registry", Kind::registry);
  for (const ProducerSpec& producer : scenario.producers) context.add_client(root, producer.name, Kind::producer);
  for (const MirrorSpec& mirror : scenario.mirrors) context.add_client(root, mirror.name, Kind::mirror);
  for (const ConsumerSpec& consumer : scenario.consumers) {
    context.add_client(root, consumer.name, Kind::consumer);
    for (int32_t instance = 1; instance <= consumer.instances; ++instance)
      context.add_host(root, fmt::format("{}-{}", consumer.name, instance), Kind::instance);
  }
  for (const auto& [topic, partitions] : present.partitions) {
    if (context.find(topic) == nullptr)
      context.add_topic(root, topic, std::min<int32_t>(partitions, limits::partitions_in_topic));
  }
  return read_step(context, root);
}

}  // namespace klamm::serve
