// A topic's settings, as its logs need them.
#pragma once

#include <cstdint>
#include <optional>

#include "protocol/records/compression.h"

namespace klamm::protocol {
class Settings;
}

namespace klamm::broker {

// Stands for Long.MAX_VALUE and for -1, and is safe to add to a time or a size.
inline constexpr int64_t unlimited = INT64_MAX / 4;

// A producer may put any number in a timestamp.
constexpr int64_t time_after(int64_t timestamp, int64_t milliseconds) {
  return (timestamp < unlimited ? timestamp : unlimited) + milliseconds;
}

// As constructed, it never rolls by age, flushes, deletes or cleans.
struct LogConfig {
  // From settings of Scope::topic.
  static LogConfig from(const protocol::Settings& topic);

  bool deletes = false;  // cleanup.policy
  bool compacts = false;
  int64_t retention_ms = unlimited;
  int64_t retention_bytes = unlimited;
  bool is_tiered = false;  // remote.storage.enable
  bool copies_to_store = false;
  // While segments are copied, these two say what stays on the disk, and the two above what stays in the store.
  int64_t local_retention_ms = unlimited;
  int64_t local_retention_bytes = unlimited;
  int64_t segment_bytes = 1 << 30;
  int64_t segment_ms = unlimited;
  int64_t segment_jitter_ms = 0;
  int64_t segment_index_bytes = 10 << 20;
  int64_t index_interval_bytes = 4096;
  int64_t file_delete_delay_ms = 60'000;
  int64_t flush_messages = unlimited;
  int64_t flush_ms = unlimited;
  double min_cleanable_dirty_ratio = 0.5;
  int64_t delete_retention_ms = unlimited;
  int64_t min_compaction_lag_ms = 0;
  int64_t max_compaction_lag_ms = unlimited;
  int64_t max_message_bytes = unlimited;
  std::optional<protocol::Compression> compression;  // nothing: as the producer sent it
  bool uses_log_append_time = false;
  int64_t timestamp_before_max_ms = unlimited;
  int64_t timestamp_after_max_ms = unlimited;

  // For replication; the log itself ignores them.
  int32_t min_insync_replicas = 1;
  bool unclean_leader_election = false;

  // What is copied leaves the disk even if the topic has no cleanup policy.
  bool has_disk_retention() const { return deletes || copies_to_store; }
  int64_t disk_retention_ms() const { return copies_to_store ? local_retention_ms : retention_ms; }
  int64_t disk_retention_bytes() const { return copies_to_store ? local_retention_bytes : retention_bytes; }
};

}  // namespace klamm::broker
