// Kafka's checkpoint format: a line with the version, a line with the count, then a line of words for each entry.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/types.h"
#include "sim/disk.h"

namespace klamm::broker {

struct CheckpointEntry {
  std::string key;  // all words but the last: "orders 0", or a leader epoch
  protocol::Offset offset;
};

std::string format_checkpoint(const std::vector<CheckpointEntry>& entries);

// A missing or damaged file has no entries.
std::vector<CheckpointEntry> read_checkpoint(const sim::Disk& disk, std::string_view path);

// Nothing unless the whole text is a number.
std::optional<int64_t> parse_integer(std::string_view text);

}  // namespace klamm::broker
