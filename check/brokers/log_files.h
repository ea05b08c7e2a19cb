// The names and the small text files in a real broker's log directory.
#pragma once

#include <map>
#include <optional>

#include "protocol/types.h"
#include "sim/disk.h"

namespace klamm::brokers {

inline constexpr std::string_view high_watermarks_file = "replication-offset-checkpoint";
inline constexpr std::string_view log_starts_file = "log-start-offset-checkpoint";
inline constexpr std::string_view epochs_file = "leader-epoch-checkpoint";

// Of "orders-0". Nothing for any other name, as that of a log which is being moved or deleted.
std::optional<protocol::TopicPartition> partition_in(std::string_view folder);
// Whether the disk has a copy of that log in the making (KIP-113).
bool has_future_log(const sim::Disk& disk, const protocol::TopicPartition& partition);

// One of the directory's files of offsets.
std::map<protocol::TopicPartition, protocol::Offset> read_checkpoint(const sim::Disk& disk, std::string_view file);
// -1 if the text of `epochs_file` has none.
protocol::LeaderEpoch last_epoch_in(std::string_view text);

}  // namespace klamm::brokers
