// ConfigMaps, whose entries are files, variables or single settings.
#pragma once

#include "audit/read/kubernetes/resources.h"

namespace klamm::audit {

// The made-up folder in which `Reading::find` has its entries.
[[nodiscard]] std::filesystem::path folder_of_entries(const Resource& config_map);
void provide_entries(Manifests& manifests);
// After the workloads: has what none of them took read on its own, if it has to do with Kafka's settings. Only the
// first `given` resources are.
void read_config_maps(Manifests& manifests, size_t given);

}  // namespace klamm::audit
