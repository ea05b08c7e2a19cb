// Workloads, and what their containers are given.
#pragma once

#include "audit/read/containers/containers.h"
#include "audit/read/kubernetes/resources.h"

namespace klamm::audit {

struct Pod {
  const Resource& workload;
  const Node& spec;
};

// workloads.cpp

// Null if it is no workload.
[[nodiscard]] const Node* pod_spec_of(const Resource& resource);
void read_workloads(Manifests& manifests);

// environment.cpp

// With a placeholder of envsubst or of a template filled in, or marked as unknown.
[[nodiscard]] Line variable_of(const Reading& reading, Line line, const Lines& earlier);
// Gives the container of that spec its variables and its command.
void read_environment(Manifests& manifests, const Pod& pod, const Node& spec, Container& container);

// volumes.cpp

// Null unless it brings one from a ConfigMap.
[[nodiscard]] const Text* server_properties_in(Reading& reading, const Mount& mount);

// Those of one pod.
class Volumes {
 public:
  Volumes(Manifests& manifests, const Pod& pod);

  // Gives the container of that spec its mounts, and says whether its data dies with it.
  void mount(const Node& spec, Container& container) const;

 private:
  enum class Kind : uint8_t { files, scratch, persistent };

  struct Volume {
    Kind kind;
    Place place;
    std::vector<Mount> files;  // with targets from its root
  };

  void add_files(const Node& source, std::string_view kind, const std::string& name, Volume& volume) const;
  [[nodiscard]] const Volume* volume_of(const Node& mount) const;
  void find_data(const Node& spec, Container& container) const;

  Manifests& manifests_;
  const Resource& workload_;
  std::map<std::string, Volume> volumes_;
  std::string log_folders_;  // of a server.properties in any of them
};

}  // namespace klamm::audit
