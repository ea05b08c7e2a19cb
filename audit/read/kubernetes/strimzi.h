// Strimzi's resources, as its operators take them.
#pragma once

#include "audit/read/kubernetes/resources.h"

namespace klamm::audit {

// A part that could be of more variants than these is not tried with each.
inline constexpr size_t most_variants = 32;

// Each Kafka with its KafkaNodePools, and the KafkaTopics.
void read_strimzi_clusters(Manifests& manifests);
// KafkaConnect, KafkaConnector, KafkaMirrorMaker2 and KafkaBridge.
void read_strimzi_clients(Manifests& manifests);

}  // namespace klamm::audit
