#include "broker/groups/group_config.h"

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::broker {

GroupConfig::GroupConfig(const NodeConfig& node)
    : min_session_timeout_ms(node.settings.integer("group.min.session.timeout.ms")),
      max_session_timeout_ms(node.settings.integer("group.max.session.timeout.ms")),
      max_size(node.settings.integer("group.max.size")),
      initial_rebalance_delay(node.rules.has(protocol::Rule::initial_rebalance_delay)
                                  ? node.settings.duration("group.initial.rebalance.delay.ms")
                                  : 0us),
      max_metadata_bytes(node.settings.integer("offset.metadata.max.bytes")),
      retention_ms(sim::to_millis(node.settings.duration("offsets.retention.minutes"))),
      retention_check_interval(node.settings.duration("offsets.retention.check.interval.ms")),
      commit_timeout(node.settings.duration("offsets.commit.timeout.ms")),
      topic_partitions(static_cast<int32_t>(node.settings.integer("offsets.topic.num.partitions"))),
      consumer{node.settings.duration("group.consumer.session.timeout.ms"),
               static_cast<int32_t>(node.settings.integer("group.consumer.heartbeat.interval.ms")),
               node.settings.integer("group.consumer.assignment.interval.ms"),
               static_cast<size_t>(node.settings.integer("group.consumer.max.size")),
               node.settings.list("group.consumer.assignors"),
               node.settings.integer("group.consumer.regex.refresh.interval.ms"),
               std::ranges::count(node.settings.list("group.coordinator.rebalance.protocols"), "consumer") > 0,
               is_listed(node.settings.text("group.consumer.migration.policy"), "bidirectional upgrade"),
               is_listed(node.settings.text("group.consumer.migration.policy"), "bidirectional downgrade")} {}

}  // namespace klamm::broker
