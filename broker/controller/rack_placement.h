// Where replicas go when brokers have racks. Both ways put a partition in as many racks as they can.
#pragma once

#include <vector>

#include "broker/metadata/image.h"
#include "sim/random.h"

namespace klamm::broker {

// At least one is active, and there are enough for the replicas of a partition.
struct UsableBrokers {
  const MetadataImage& image;
  const Replicas& active;
  const Replicas& fenced;
  sim::Random& random;
};

// Each appends `count` lists of `factor` replicas.

// KRaft's StripedReplicaPlacer. Every rack gets the same share, however few brokers it has.
void stripe_over_racks(const UsableBrokers& brokers, size_t count, size_t factor, std::vector<Replicas>& assignments);
// Under ZooKeeper. Every broker leads the same share, and none that is fenced is known.
void alternate_racks(const UsableBrokers& brokers, size_t count, size_t factor, std::vector<Replicas>& assignments);

}  // namespace klamm::broker
