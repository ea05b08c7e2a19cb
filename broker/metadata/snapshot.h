// An image as the fewest records that rebuild it (KIP-630).
#pragma once

#include <span>

#include "broker/controller/raft/raft_log.h"
#include "broker/metadata/image.h"

namespace klamm::broker {

// Why a node exits when its metadata does not continue what it knew.
inline constexpr std::string_view metadata_lost = "the controllers have lost committed metadata";

// One record batch.
sim::Bytes snapshot_of(const MetadataImage& image);
// Throws std::out_of_range for a record about an unknown topic, which takes logs that wiped disks have mixed up.
MetadataImage replay_metadata(const sim::Bytes& snapshot, std::span<const raft::Batch> after = {});

}  // namespace klamm::broker
