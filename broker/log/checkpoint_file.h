// Kafka's checkpoint format: a line with the version, a line with the count, then a line of words for each entry.
#pragma once

#include <cstdint>
#include <functional>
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
// `lines` each end in a line break.
std::string format_checkpoint(size_t count, std::string_view lines);

// Visits each entry, with its line. Returns false if the file is missing or damaged, which may show only at its end.
bool visit_checkpoint(const sim::Disk& disk, std::string_view path,
                      const std::function<void(std::string_view key, protocol::Offset, std::string_view line)>& visit);

// A missing or damaged file has no entries.
std::vector<CheckpointEntry> read_checkpoint(const sim::Disk& disk, std::string_view path);

// Nothing unless the whole text is a number.
std::optional<int64_t> parse_integer(std::string_view text);

}  // namespace klamm::broker
