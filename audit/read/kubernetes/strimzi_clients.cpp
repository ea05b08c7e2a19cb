// KafkaConnect, KafkaConnector, KafkaMirrorMaker2 and KafkaBridge.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/kubernetes/strimzi.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// What the operator sets in every worker, and the key of the v1 API that names it otherwise.
struct WorkerName {
  std::string_view setting;
  std::string_view key;
  std::string_view ending;
};

constexpr WorkerName worker_names[] = {{"group.id", "groupId", ""},
                                       {"offset.storage.topic", "offsetStorageTopic", "-offsets"},
                                       {"config.storage.topic", "configStorageTopic", "-configs"},
                                       {"status.storage.topic", "statusStorageTopic", "-status"}};

void append_lines(Lines& lines, const Lines& more, const std::string& prefix = "") {
  for (const Line& line : more) lines.push_back(line.as(prefix + line.name));
}

// `spec` is the map that has the worker's `config`.
Source worker_of(const Manifests& manifests, const Resource& resource, const Node& spec, const std::string& group) {
  const Place place = resource.node->place();
  Source worker{place, manifests.unique_name(resource), {}, notation_under(spec, {"config"})};
  for (const WorkerName& name : worker_names)
    worker.lines.push_back({std::string{name.setting}, group + std::string{name.ending}, place});
  append_lines(worker.lines, manifests.values_under(spec, {"config"}));
  for (const WorkerName& name : worker_names) {
    if (const auto line = manifests.value_at(spec, {name.key}))
      worker.lines.push_back(line->as(std::string{name.setting}));
  }
  return worker;
}

const Node& spec_of(const Resource& resource) {
  const Node* spec = find_path(*resource.node, {"spec"});
  if (spec == nullptr || !spec->is_map()) resource.node->fail(fmt::format("this {} has no spec", resource.kind));
  return *spec;
}

// The operator's own keys win over those of `config`.
Source connector_of(const Manifests& manifests, const Node& spec, Lines lines, const std::string& name,
                    const std::string& type) {
  append_lines(lines, manifests.values_under(spec, {"config"}));
  lines.push_back({"name", name, spec.place()});
  lines.push_back({"connector.class", type, spec.place()});
  return {spec.place(), "", std::move(lines), notation_under(spec, {"config"})};
}

void add_strimzi_connector(Manifests& manifests, const Resource& resource) {
  const Node& spec = spec_of(resource);
  Source connector = connector_of(manifests, spec, {}, resource.name, text_at(spec, {"class"}));
  connector.place = resource.node->place();
  Reading& reading = manifests.reading;
  const Resources& workers = manifests.nearest(resource, "KafkaConnect", resource.owner());
  if (workers.size() > most_variants)
    resource.node->fail("many files have the KafkaConnect of this connector; name only one of them");
  if (workers.empty()) reading.connectors.emplace_back(connector).name = resource.owner();
  for (const Resource* worker : workers) {
    reading.connectors.emplace_back(connector).name = manifests.unique_name(*worker);
    if (worker->annotation("strimzi.io/use-connector-resources") == "true") continue;
    reading.statements.warn(worker->node->place(),
                            "Strimzi starts the KafkaConnectors of this KafkaConnect only once it has the annotation "
                            "strimzi.io/use-connector-resources");
  }
}

// The v1 API has a cluster where it is used, and v1beta2 has its alias there.
const Node& mirrored_cluster(const Node& spec, const Node* cluster, const Node& user, std::string_view key_of_alias) {
  if (cluster != nullptr) return *cluster;
  const std::string alias = text_at(user, {key_of_alias});
  for (const Node& each : items_at(spec, {"clusters"})) {
    if (text_at(each, {"alias"}) == alias) return each;
  }
  user.fail(fmt::format("{} is the alias of none of the clusters", key_of_alias));
}

// The operator runs workers of Connect and gives them the connectors, so the names are not those of MirrorMaker's file.
void add_strimzi_mirrors(Manifests& manifests, const Resource& resource) {
  const Node& spec = spec_of(resource);
  const Node& target = mirrored_cluster(spec, find_path(spec, {"target"}), spec, "connectCluster");
  const Source worker = worker_of(manifests, resource, target, "mirrormaker2-cluster");
  manifests.reading.connect_workers.push_back(worker);
  for (const Node& mirror : items_at(spec, {"mirrors"})) {
    const Node* connector = find_path(mirror, {"sourceConnector"});
    if (connector == nullptr || !connector->is_map()) continue;
    const Node& source = mirrored_cluster(spec, find_path(mirror, {"source"}), mirror, "sourceCluster");
    Lines lines{{"source.cluster.alias", text_at(source, {"alias"}), source.place()},
                {"target.cluster.alias", text_at(target, {"alias"}), target.place()}};
    append_lines(lines, manifests.values_under(source, {"config"}), "source.cluster.");
    append_lines(lines, manifests.values_under(target, {"config"}), "target.cluster.");
    const std::string name = fmt::format("{}->{}", lines[0].value, lines[1].value);
    manifests.reading.connectors
        .emplace_back(connector_of(manifests, *connector, std::move(lines), name,
                                   "org.apache.kafka.connect.mirror.MirrorSourceConnector"))
        .name = worker.name;
  }
}

bool read_bridge(Manifests& manifests, const Resource& bridge) {
  bool has_client = false;
  for (const std::string role : {"producer", "consumer"}) {
    const Node* spec = find_path(*bridge.node, {"spec", role});
    if (spec == nullptr || !spec->is_map()) continue;
    if (const auto enabled = manifests.value_at(*spec, {"enabled"}); enabled && lower_case(enabled->value) == "false")
      continue;
    (role == "producer" ? add_producer : add_consumer)(
        manifests.reading.statements,
        {.place = spec->place(), .name = bridge.name, .add = notation_under(*spec, {"config"})},
        manifests.values_under(*spec, {"config"}));
    has_client = true;
  }
  return has_client;
}

bool read_strimzi_client(Manifests& manifests, const Resource& resource) {
  if (resource.kind == "KafkaBridge") return read_bridge(manifests, resource);
  if (resource.kind == "KafkaConnector") {
    add_strimzi_connector(manifests, resource);
  } else if (resource.kind == "KafkaMirrorMaker2") {
    add_strimzi_mirrors(manifests, resource);
  } else {
    manifests.reading.connect_workers.push_back(worker_of(manifests, resource, spec_of(resource), "connect-cluster"));
  }
  return true;
}

}  // namespace

void read_strimzi_clients(Manifests& manifests) {
  for (const Resource* resource :
       manifests.of_kind("KafkaConnect KafkaConnectS2I KafkaConnector KafkaMirrorMaker2 KafkaBridge"))
    manifests.attempt(*resource, [&] { return read_strimzi_client(manifests, *resource); });
}

}  // namespace klamm::audit
