#include "broker/log/log_config.h"

#include <algorithm>
#include <string_view>

#include "protocol/settings/tiering.h"

namespace klamm::broker {

LogConfig LogConfig::from(const protocol::Settings& topic) {
  const auto limit = [&](std::string_view name) {
    const int64_t value = topic.integer(name);
    return value < 0 || value > unlimited ? unlimited : value;
  };
  // KIP-937 split one limit into two. The old one still counts where the new ones are left unlimited.
  const auto timestamp_limit = [&](std::string_view name) {
    const int64_t value = topic.exists(name) ? limit(name) : unlimited;
    return value == unlimited ? limit("message.timestamp.difference.max.ms") : value;
  };

  LogConfig config;
  for (const std::string& policy : topic.list("cleanup.policy")) {
    (policy == "compact" ? config.compacts : config.deletes) = true;
  }
  config.retention_ms = limit("retention.ms");
  config.retention_bytes = limit("retention.bytes");
  config.is_tiered = topic.flag(protocol::topic_tiering_switch) && !config.compacts;
  config.copies_to_store = config.is_tiered && !topic.flag("remote.log.copy.disable");
  const auto local_limit = [&](std::string_view name, int64_t total) {
    return topic.integer(name) == protocol::same_as_total_retention ? total : limit(name);
  };
  config.local_retention_ms = local_limit("local.retention.ms", config.retention_ms);
  config.local_retention_bytes = local_limit("local.retention.bytes", config.retention_bytes);
  config.segment_bytes = limit("segment.bytes");
  config.segment_ms = limit("segment.ms");
  config.segment_jitter_ms = std::min(limit("segment.jitter.ms"), config.segment_ms);
  config.segment_index_bytes = limit("segment.index.bytes");
  config.index_interval_bytes = limit("index.interval.bytes");
  config.file_delete_delay_ms = limit("file.delete.delay.ms");
  config.flush_messages = limit("flush.messages");
  config.flush_ms = limit("flush.ms");
  config.min_cleanable_dirty_ratio = topic.number("min.cleanable.dirty.ratio");
  config.delete_retention_ms = limit("delete.retention.ms");
  config.min_compaction_lag_ms = limit("min.compaction.lag.ms");
  config.max_compaction_lag_ms = limit("max.compaction.lag.ms");
  config.max_message_bytes = limit("max.message.bytes");
  config.compression = protocol::find_compression(topic.text("compression.type"));
  config.uses_log_append_time = topic.text("message.timestamp.type") == "LogAppendTime";
  config.timestamp_before_max_ms = timestamp_limit("message.timestamp.before.max.ms");
  config.timestamp_after_max_ms = timestamp_limit("message.timestamp.after.max.ms");
  config.min_insync_replicas = static_cast<int32_t>(topic.integer("min.insync.replicas"));
  config.unclean_leader_election = topic.flag("unclean.leader.election.enable");
  return config;
}

}  // namespace klamm::broker
