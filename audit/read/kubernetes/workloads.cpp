// Turns workloads into containers, and tells which of them are deployed together.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/containers/images.h"
#include "audit/read/kubernetes/pods.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// A Pod or a ReplicaSet that only repeats what made it, or a test of a chart.
bool is_no_part_of_its_own(const Manifests& manifests, const Resource& workload) {
  if (workload.is_made_by_strimzi() || workload.annotation("helm.sh/hook").starts_with("test")) return true;
  return std::ranges::any_of(items_at(*workload.node, {"metadata", "ownerReferences"}), [&](const Node& owner) {
    const std::string kind = text_at(owner, {"kind"});
    const std::string name = text_at(owner, {"name"});
    return !manifests.nearest(workload, kind, name).empty() ||
           (kind == "ReplicaSet" &&
            !manifests.nearest(workload, "Deployment", name.substr(0, name.rfind('-'))).empty());
  });
}

// A number that is not known is no doubt, as that of most workloads has nothing to do with Kafka.
void count_copies(const Manifests& manifests, const Resource& workload, Container& container) {
  if (workload.kind == "DaemonSet") container.copies.reset();
  const std::optional<Line> line = manifests.value_at(*workload.node, {"spec", "replicas"});
  if (!line) return;
  Statements unheard;
  container.copies = count_in(unheard, *line, 0);
  if (container.copies) container.keys["brokers"] = {line->value, line->place, line->frame};
}

// An init container often has the broker's image and variables, and would pass for one more.
void drop_unused_broker_variables(Container& init) {
  const auto may_use_them = [](const Line& word) { return contains_any(word.value, {"KAFKA_", "/docker/", ".sh"}); };
  if (std::ranges::any_of(init.command, may_use_them)) return;
  std::erase_if(init.variables, [](const Line& variable) { return !broker_setting_of(variable).empty(); });
  init.unknown_variables.clear();
}

// A workload's containers, its init containers first.
struct Members {
  const Resource* workload;
  size_t first;
  size_t first_main;
  size_t end;
};

Members add_containers(Manifests& manifests, const Resource& workload, std::vector<Container>& containers) {
  const Pod pod{workload, *pod_spec_of(workload)};
  const Volumes volumes{manifests, pod};
  const auto add = [&](const Node& spec, const std::string& name) -> Container& {
    Container& container = containers.emplace_back(Container{.place = spec.place(), .name = name});
    container.image = manifests.value_at(spec, {"image"}).value_or(Line{});
    container.working_folder = text_at(spec, {"workingDir"});
    read_environment(manifests, pod, spec, container);
    volumes.mount(spec, container);
    return container;
  };
  const size_t first = containers.size();
  for (const Node& spec : items_at(pod.spec, {"initContainers"}))
    drop_unused_broker_variables(add(spec, text_at(spec, {"name"})));
  const std::span<const Node> specs = items_at(pod.spec, {"containers"});
  for (const Node& spec : specs)
    count_copies(manifests, workload, add(spec, specs.size() == 1 ? workload.name : text_at(spec, {"name"})));
  return {&workload, first, containers.size() - specs.size(), containers.size()};
}

// A server.properties that a broker's pod is given, and that no command was seen to take.
void read_stray_file(Reading& reading, const Mount& mount, bool is_of_init, const std::string& cluster) {
  const Text* file = server_properties_in(reading, mount);
  if (file == nullptr || reading.is_used(*file)) return;
  reading.use(*file);
  Statements& statements = reading.statements;
  if (!is_of_init) {
    return statements.doubt(
        mount.place,
        fmt::format("Klamm cannot tell whether the broker starts with this server.properties; {}", ask_the_cluster));
  }
  statements.assume(fmt::format(
      "The brokers of {} start with the server.properties that their init container is given.", mount.place.file));
  ClusterStatement stated = broker_of(statements, file->source());
  stated.name = cluster;
  statements.clusters.push_back(std::move(stated));
}

bool serves_kafka(const Node& spec) {
  return contains_any(text_at(spec, {"image"}), {"kafka"}) &&
         std::ranges::any_of(items_at(spec, {"ports"}),
                             [](const Node& port) { return text_at(port, {"containerPort"}) == "9092"; });
}

void doubt_unknown_broker(Statements& statements, const Resource& workload) {
  if (workload.kind != "StatefulSet" || text_at(*workload.node, {"spec", "replicas"}) == "0") return;
  if (std::ranges::none_of(items_at(*pod_spec_of(workload), {"containers"}), serves_kafka)) return;
  statements.doubt(
      workload.node->place(),
      fmt::format("{} looks like brokers, but Klamm does not know which settings their image gives them; {}",
                  in_quotes(workload.name), ask_the_cluster));
}

bool read_deployed(Manifests& manifests, const Resources& workloads) {
  Reading& reading = manifests.reading;
  std::vector<Container> containers;
  const std::vector<Members> pods =
      mapped(workloads, [&](const Resource* workload) { return add_containers(manifests, *workload, containers); });
  const Resource& first = *workloads.front();
  const std::string name = first.space.empty() ? first.file() : fmt::format("{} in {}", first.space, first.file());
  bool has_kafka = false;
  for (const Members& pod : pods) {
    for (size_t main = pod.first_main; main < pod.end; ++main)
      has_kafka = manifests.packaged.link(reading.statements, containers[main]) || has_kafka;
  }
  has_kafka = read_containers(reading, name, containers) || has_kafka;
  std::map<std::string, std::string> clusters;  // by the places of their first brokers
  for (const ClusterStatement& cluster : reading.statements.clusters)
    clusters[cluster.place.describe("")] = cluster.name;
  for (const Members& pod : pods) {
    if (clusters.empty() && reading.statements.doubts.empty()) doubt_unknown_broker(reading.statements, *pod.workload);
    for (size_t main = pod.first_main; main < pod.end; ++main) {
      const auto cluster = clusters.find(containers[main].place.describe(""));
      for (size_t each = pod.first; each <= main && cluster != clusters.end(); ++each) {
        for (const Mount& mount : containers[each].mounts)
          read_stray_file(reading, mount, each < pod.first_main, cluster->second);
      }
    }
  }
  if (!has_kafka) return false;
  for (const Resource* workload : workloads) reading.use(*workload->text);
  for (const Container& container : containers) {
    for (const Line& variable : container.variables) reading.open(variable.place.file);
  }
  return true;
}

// Each file of a searched folder is first tried alone, so that a bad one does not spoil the others.
void read_together(Manifests& manifests, const std::map<std::string, Resources>& by_file) {
  Reading& reading = manifests.reading;
  Resources together;
  for (const auto& [file, workloads] : by_file) {
    bool counts = by_file.size() == 1 || !reading.is_found(file);
    if (!counts) {
      reading.attempt(file, [&] {
        counts = read_deployed(manifests, workloads) && reading.statements.doubts.empty();
        return false;
      });
    }
    if (counts) together.insert(together.end(), workloads.begin(), workloads.end());
  }
  if (together.empty()) return;
  const auto named =
      std::ranges::find_if(together, [&](const Resource* each) { return !reading.is_found(each->file()); });
  reading.attempt((named == together.end() ? together.front() : *named)->file(),
                  [&] { return read_deployed(manifests, together); });
}

}  // namespace

const Node* pod_spec_of(const Resource& resource) {
  if (resource.kind == "Pod") return find_path(*resource.node, {"spec"});
  if (resource.kind == "CronJob") return find_path(*resource.node, {"spec", "jobTemplate", "spec", "template", "spec"});
  const bool has_template =
      !resource.kind.empty() && is_listed(resource.kind,
                                          "Deployment StatefulSet DaemonSet ReplicaSet ReplicationController Job "
                                          "DeploymentConfig Rollout serving.knative.dev/Service");
  return has_template ? find_path(*resource.node, {"spec", "template", "spec"}) : nullptr;
}

// Those of one folder and one namespace belong together, but for files that are variants of each other.
void read_workloads(Manifests& manifests) {
  Resources workloads;
  std::map<std::string, const Resource*> firsts;
  std::set<std::string> variants;
  const auto surrounding = [](const Resource& workload) {
    return fmt::format("{}\n{}", workload.text->path().parent_path().native(), workload.space);
  };
  for (const Resource& resource : manifests.all()) {
    if (pod_spec_of(resource) == nullptr || is_no_part_of_its_own(manifests, resource)) continue;
    workloads.push_back(&resource);
    const Resource* first = firsts.emplace(surrounding(resource) + "\n" + resource.name, &resource).first->second;
    if (first->text != resource.text) variants.insert({first->file(), resource.file()});
  }
  std::map<std::string, std::map<std::string, Resources>> deployments;
  for (const Resource* workload : workloads) {
    const std::string file = workload->file();
    deployments[surrounding(*workload) + (variants.contains(file) ? "\n" + file : "")][file].push_back(workload);
  }
  for (const auto& [name, by_file] : deployments) read_together(manifests, by_file);
}

}  // namespace klamm::audit
