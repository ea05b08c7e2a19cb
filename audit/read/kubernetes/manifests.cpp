#include "audit/read/kubernetes/manifests.h"

#include <algorithm>

#include "audit/read/kubernetes/config_maps.h"
#include "audit/read/kubernetes/pods.h"
#include "audit/read/kubernetes/strimzi.h"
#include "audit/read/kubernetes/unread.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// A search finds only the files that speak of Kafka. Those beside them may show that a workload's other ConfigMaps and
// Secrets have nothing for it.
void add_neighbours(Reading& reading, std::vector<Resource>& resources) {
  std::set<std::filesystem::path> folders;
  for (const Resource& resource : resources) {
    if (reading.is_found(resource.file()) && pod_spec_of(resource) != nullptr)
      folders.insert(resource.text->path().parent_path());
  }
  std::set<std::filesystem::path> known;
  for (const Text* text : reading.added()) known.insert(text->path());
  for (const std::filesystem::path& folder : folders) {
    for (const std::filesystem::path& path : reading.list(folder)) {
      if (known.contains(path) || !is_listed(path.extension().native(), ".yaml .yml")) continue;
      const Text* text = sound_yaml(reading, path);
      if (text == nullptr) continue;
      std::ranges::copy_if(resources_in(*text), std::back_inserter(resources),
                           [](const Resource& each) { return each.kind == "ConfigMap" || each.kind == "Secret"; });
    }
  }
}

}  // namespace

bool is_manifest(const Text& text) {
  return is_for_kustomize(text) || std::ranges::any_of(text.nodes(), [](const Node& document) {
           return find_path(document, {"apiVersion"}) != nullptr && find_path(document, {"kind"}) != nullptr;
         });
}

void read_manifests(Reading& reading, const std::vector<const Text*>& texts) {
  std::vector<Resource> resources;
  for (const Text* text : texts) std::ranges::move(resources_in(*text), std::back_inserter(resources));
  mark_patches(reading, resources);
  const size_t given = resources.size();
  add_neighbours(reading, resources);
  Manifests manifests{reading, std::move(resources)};
  refuse_unread_resources(manifests);
  read_strimzi_clusters(manifests);
  read_strimzi_clients(manifests);
  provide_entries(manifests);
  read_workloads(manifests);
  read_config_maps(manifests, given);
}

}  // namespace klamm::audit
