// Kubernetes' resources: Strimzi's, ConfigMaps and workloads.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

[[nodiscard]] bool is_manifest(const Text& text);
// All at once, since one refers to another. Each cluster, and each other thing, with `Reading::attempt`.
void read_manifests(Reading& reading, const std::vector<const Text*>& texts);

}  // namespace klamm::audit
