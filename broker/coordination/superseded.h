// Spares a coordinator the replay of what the cleaner has yet to remove.
#pragma once

#include <span>
#include <vector>

#include "sim/bytes.h"

namespace klamm::broker {

// The batches of a compacted log, less those whose every key is written again later. Damaged batches and those of
// transactions stay, and replace nothing.
std::vector<sim::Bytes> without_superseded(std::span<const sim::Bytes> chunks);

}  // namespace klamm::broker
