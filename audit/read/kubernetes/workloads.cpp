// Turns workloads into containers, and tells which of them are deployed together.
#include <fmt/core.h>

#include <algorithm>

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

Container container_of(Manifests& manifests, const Pod& pod, const Volumes& volumes, const Node& spec) {
  Container container{.place = spec.place(), .name = pod.workload.name};
  container.image = manifests.value_at(spec, {"image"}).value_or(Line{});
  container.working_folder = text_at(spec, {"workingDir"});
  read_environment(manifests, pod, spec, container);
  volumes.mount(spec, container);
  return container;
}

void add_containers(Manifests& manifests, const Resource& workload, std::vector<Container>& containers) {
  const Pod pod{workload, *pod_spec_of(workload)};
  const Volumes volumes{manifests, pod};
  for (const Node& spec : items_at(pod.spec, {"initContainers"}))
    containers.emplace_back(container_of(manifests, pod, volumes, spec)).name = text_at(spec, {"name"});
  for (const Node& spec : items_at(pod.spec, {"containers"}))
    count_copies(manifests, workload, containers.emplace_back(container_of(manifests, pod, volumes, spec)));
}

bool read_deployed(Manifests& manifests, const Resources& workloads) {
  std::vector<Container> containers;
  for (const Resource* workload : workloads) add_containers(manifests, *workload, containers);
  const Resource& first = *workloads.front();
  const std::string name = first.space.empty() ? first.file() : fmt::format("{} in {}", first.space, first.file());
  if (!read_containers(manifests.reading, name, containers)) return false;
  for (const Resource* workload : workloads) manifests.reading.use(*workload->text);
  for (const Container& container : containers) {
    for (const Line& variable : container.variables) manifests.reading.open(variable.place.file);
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
