#include "serve/live_step.h"

#include <fmt/core.h>

#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"

namespace klamm::serve {

scenarios::Step read_live_step(std::string_view text, scenarios::Run& run) {
  using namespace scenarios;
  using Kind = Named::Kind;
  if (std::ssize(text) > limits::file_bytes)
    throw BadInput({"step"}, fmt::format("this is past the limit of {} MiB", limits::file_bytes >> 20));
  const SourceText source{"step", text};
  const Node root = parse_document(source);
  if (!root.is_map()) root.fail("expected one step, such as {\"kill\": \"broker-1\"}");

  const Scenario& scenario = run.scenario();
  world::Simulation& simulation = run.simulation();
  ScenarioBuilder builder;
  builder.scenario = scenario;
  builder.served = true;
  for (const ClusterSpec& cluster : scenario.clusters)
    builder.add_nodes(root, cluster, static_cast<int32_t>(simulation.cluster(cluster.name).brokers().size()));
  if (simulation.world().find_host("registry") != nullptr) builder.add_host(root, "registry", Kind::registry);
  for (const ProducerSpec& producer : scenario.producers) builder.add_client(root, producer.name, Kind::producer);
  for (const MirrorSpec& mirror : scenario.mirrors) builder.add_client(root, mirror.name, Kind::mirror);
  for (const ConsumerSpec& consumer : scenario.consumers) {
    builder.add_client(root, consumer.name, Kind::consumer);
    for (int32_t instance = 1; instance <= consumer.instances; ++instance)
      builder.add_host(root, fmt::format("{}-{}", consumer.name, instance), Kind::instance);
  }
  for (const auto& [topic, partitions] : simulation.history().partition_counts()) {
    if (builder.find(topic) == nullptr)
      builder.add_topic(root, topic, std::min<int32_t>(partitions, limits::partitions_in_topic));
  }
  return read_step(builder, root);
}

}  // namespace klamm::serve
