// One service of a Compose project, as the container that it starts.
#pragma once

#include "audit/read/containers/containers.h"

namespace klamm::audit {

// What one file says of a service.
struct ServiceLayer {
  const Node* name;
  const Node* service;
  std::filesystem::path folder;  // that its paths start from
  const Lines* placeholders;
};

struct Service {
  std::vector<ServiceLayer> layers;  // weakest first

  // The strongest value under these keys, with its placeholders filled in.
  [[nodiscard]] std::optional<Line> line(std::initializer_list<std::string_view> keys) const;
};

// What the services of a project share.
struct ProjectFiles {
  std::map<std::string, std::filesystem::path> sources;  // of its "configs/NAME" and "secrets/NAME"
  std::vector<const Text*> texts;                        // that have a part in it
  size_t shared_variables = 0;
};

[[nodiscard]] Container container_of(Reading& reading, const Service& service, ProjectFiles& files);

}  // namespace klamm::audit
