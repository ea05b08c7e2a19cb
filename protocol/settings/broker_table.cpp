// The settings of brokers, topics and groups, each table in order of name.
#include "protocol/settings/table.h"

namespace klamm::protocol::table {
namespace {

constexpr Definition broker[] = {
    flag("auto.create.topics.enable", "true"),
    flag("auto.leader.rebalance.enable", "true"),
    int32("broker.heartbeat.interval.ms", "2000").at_least(1).added(2, 8),
    int32("broker.session.timeout.ms", "9000").at_least(1).added(2, 8),
    choice("compression.type", "producer", "producer|uncompressed|gzip|snappy|lz4|zstd@2.1"),
    int64("connections.max.idle.ms", "600000").at_least(-1),
    flag("controlled.shutdown.enable", "true"),
    int32("controlled.shutdown.max.retries", "3").removed(4, 0),
    int64("controlled.shutdown.retry.backoff.ms", "5000").removed(4, 0),
    int32("controller.quorum.election.backoff.max.ms", "1000").added(2, 8),
    int32("controller.quorum.election.timeout.ms", "1000").at_least(1).added(2, 8),
    int32("controller.quorum.fetch.timeout.ms", "2000").at_least(1).added(2, 8),
    int32("controller.quorum.request.timeout.ms", "2000").at_least(1).added(2, 8),
    int32("controller.socket.timeout.ms", "30000"),
    int32("default.replication.factor", "1").at_least(1),
    flag("delete.topic.enable", "false").then(1, 0, "true"),
    int32("eligible.leader.replicas.version", "0").range(0, 1).added(4, 0).then(4, 1, "1"),
    int32("fetch.max.bytes", "57671680").at_least(1024).added(2, 5),
    int32("group.consumer.assignment.interval.ms", "1000").added(4, 3),
    list("group.consumer.assignors", "uniform,range", "uniform|range").added(4, 0),
    int32("group.consumer.heartbeat.interval.ms", "5000").at_least(1).added(4, 0),
    int32("group.consumer.max.size", int_max).at_least(1).added(4, 0),
    int32("group.consumer.session.timeout.ms", "45000").at_least(1).added(4, 0),
    int32("group.initial.rebalance.delay.ms", "3000").added(0, 11),
    int32("group.max.session.timeout.ms", "300000").then(2, 3, "1800000"),
    int32("group.max.size", int_max).at_least(1).added(2, 2),
    int32("group.min.session.timeout.ms", "6000"),
    int32("group.share.assignment.interval.ms", "1000").added(4, 3),
    int32("group.share.delivery.count.limit", "5").range(2, 10).added(4, 1),
    int32("group.share.heartbeat.interval.ms", "5000").at_least(1).added(4, 1),
    int32("group.share.initialize.retry.interval.ms", "30000").at_least(1).added(4, 1),
    int32("group.share.max.share.sessions", "2000").at_least(1).added(4, 1),
    int32("group.share.max.size", "200").range(1, 1000).added(4, 1),
    int32("group.share.partition.max.record.locks", "2000").range(100, 10000).added(4, 1),
    int32("group.share.record.lock.duration.ms", "30000").range(1000, 3600000).added(4, 1),
    int32("group.share.session.timeout.ms", "45000").at_least(1).added(4, 1),
    int64("leader.imbalance.check.interval.seconds", "300").at_least(1),
    int32("leader.imbalance.per.broker.percentage", "10").removed(4, 0),
    int64("log.cleaner.backoff.ms", "15000"),
    int64("log.cleaner.delete.retention.ms", "86400000"),
    flag("log.cleaner.enable", "true"),
    int64("log.cleaner.max.compaction.lag.ms", long_max).at_least(1).added(2, 3),
    fraction("log.cleaner.min.cleanable.ratio", "0.5").range(0, 1),
    int64("log.cleaner.min.compaction.lag.ms", "0"),
    list("log.cleanup.policy", "delete", "delete|compact"),
    text("log.dir", "/tmp/kafka-logs"),
    list("log.dirs", ""),
    int64("log.flush.interval.messages", long_max).at_least(1),
    int64("log.flush.interval.ms", ""),
    int32("log.flush.offset.checkpoint.interval.ms", "60000"),
    int64("log.flush.scheduler.interval.ms", long_max).at_least(1),
    int32("log.flush.start.offset.checkpoint.interval.ms", "60000").added(0, 11),
    int32("log.index.interval.bytes", "4096"),
    int32("log.index.size.max.bytes", "10485760").at_least(4),
    int64("log.initial.task.delay.ms", "30000").added(3, 8),
    int64("log.local.retention.bytes", "-2").at_least(-2).added(3, 6),
    int64("log.local.retention.ms", "-2").at_least(-2).added(3, 6),
    int64("log.message.timestamp.after.max.ms", long_max).added(3, 6).then(4, 0, "3600000"),
    int64("log.message.timestamp.before.max.ms", long_max).added(3, 6),
    int64("log.message.timestamp.difference.max.ms", long_max).removed(4, 0),
    choice("log.message.timestamp.type", "CreateTime", "CreateTime|LogAppendTime"),
    int64("log.retention.bytes", "-1").at_least(-1),
    int64("log.retention.check.interval.ms", "300000").at_least(1),
    int32("log.retention.hours", "168").at_least(-1),
    int32("log.retention.minutes", "").at_least(-1),
    int64("log.retention.ms", "").at_least(-1),
    int32("log.roll.hours", "168").at_least(1),
    int32("log.roll.jitter.hours", "0"),
    int64("log.roll.jitter.ms", ""),
    int64("log.roll.ms", "").at_least(1),
    int32("log.segment.bytes", "1073741824").at_least(14).then_at_least(4, 0, 1048576),
    int64("log.segment.delete.delay.ms", "60000"),
    int32("max.incremental.fetch.session.cache.slots", "1000").added(1, 1),
    int32("message.max.bytes", "1000012").then(2, 5, "1048588"),
    int32("min.insync.replicas", "1").at_least(1),
    int32("num.partitions", "1").at_least(1),
    int32("num.replica.fetchers", "1").at_least(1),
    int32("offset.metadata.max.bytes", "4096"),
    int32("offsets.commit.timeout.ms", "5000").at_least(1),
    int64("offsets.retention.check.interval.ms", "600000").at_least(1),
    int32("offsets.retention.minutes", "1440").at_least(1).then(2, 0, "10080"),
    int32("offsets.topic.num.partitions", "50").at_least(1),
    int32("offsets.topic.replication.factor", "3").at_least(1),
    int32("offsets.topic.segment.bytes", "104857600").at_least(1),
    int32("producer.id.expiration.check.interval.ms", "600000").at_least(1).added(3, 4),
    int32("producer.id.expiration.ms", "86400000").at_least(1).added(3, 4),
    int32("remote.fetch.max.wait.ms", "500").at_least(1).added(3, 8),
    int64("remote.list.offsets.request.timeout.ms", "30000").at_least(1).added(4, 0),
    int64("remote.log.manager.task.interval.ms", "30000").at_least(1).added(3, 6),
    int32("remote.log.reader.max.pending.tasks", "100").at_least(1).added(3, 6),
    int32("remote.log.reader.threads", "10").at_least(1).added(3, 6),
    flag("remote.log.storage.system.enable", "false").added(3, 6),
    int32("replica.fetch.backoff.ms", "1000"),
    int32("replica.fetch.max.bytes", "1048576"),
    int32("replica.fetch.min.bytes", "1"),
    int32("replica.fetch.response.max.bytes", "10485760"),
    int32("replica.fetch.wait.max.ms", "500"),
    int64("replica.high.watermark.checkpoint.interval.ms", "5000").at_least(1),
    int64("replica.lag.time.max.ms", "10000").at_least(1).then(2, 5, "30000"),
    int32("replica.socket.receive.buffer.bytes", "65536").at_least(-1),
    int32("replica.socket.timeout.ms", "30000"),
    int32("request.timeout.ms", "30000"),
    int32("share.coordinator.cold.partition.snapshot.interval.ms", "300000").at_least(1).added(4, 1),
    int32("share.coordinator.snapshot.update.records.per.snapshot", "500").added(4, 1),
    int32("share.coordinator.state.topic.min.isr", "2").at_least(1).added(4, 1),
    int32("share.coordinator.state.topic.num.partitions", "50").at_least(1).added(4, 1),
    int32("share.coordinator.state.topic.prune.interval.ms", "300000").at_least(1).added(4, 1),
    int32("share.coordinator.state.topic.replication.factor", "3").at_least(1).added(4, 1),
    int32("share.coordinator.state.topic.segment.bytes", "104857600").at_least(1).added(4, 1),
    int32("share.coordinator.write.timeout.ms", "5000").at_least(1).added(4, 1),
    int32("socket.request.max.bytes", "104857600").at_least(1),
    int32("transaction.abort.timed.out.transaction.cleanup.interval.ms", "60000")
        .at_least(1)
        .added(0, 11)
        .then(2, 5, "10000"),
    int32("transaction.max.timeout.ms", "900000").at_least(1).added(0, 11),
    flag("transaction.partition.verification.enable", "true").added(3, 6),
    int32("transaction.remove.expired.transaction.cleanup.interval.ms", "3600000").at_least(1).added(0, 11),
    int32("transaction.state.log.min.isr", "2").at_least(1).added(0, 11),
    int32("transaction.state.log.num.partitions", "50").at_least(1).added(0, 11),
    int32("transaction.state.log.replication.factor", "3").at_least(1).added(0, 11),
    int32("transaction.state.log.segment.bytes", "104857600").at_least(1).added(0, 11),
    int32("transaction.version", "2").range(0, 2).added(4, 0),
    int32("transactional.id.expiration.ms", "604800000").at_least(1).added(0, 11),
    flag("unclean.leader.election.enable", "true").then(0, 11, "false"),
    int64("unclean.leader.election.interval.ms", "300000").at_least(1).added(3, 9),
    int32("zookeeper.session.timeout.ms", "6000").at_least(1).then(2, 5, "18000").removed(4, 0),
};

constexpr Definition topic[] = {
    list("cleanup.policy", "delete", "delete|compact").inherits("log.cleanup.policy"),
    choice("compression.type", "producer", "producer|uncompressed|gzip|snappy|lz4|zstd@2.1")
        .inherits("compression.type"),
    int64("delete.retention.ms", "86400000").inherits("log.cleaner.delete.retention.ms"),
    int64("file.delete.delay.ms", "60000").inherits("log.segment.delete.delay.ms"),
    int64("flush.messages", long_max).at_least(1).inherits("log.flush.interval.messages"),
    int64("flush.ms", long_max).inherits("log.flush.interval.ms|log.flush.scheduler.interval.ms"),
    int32("index.interval.bytes", "4096").inherits("log.index.interval.bytes"),
    int64("local.retention.bytes", "-2").at_least(-2).added(3, 6).inherits("log.local.retention.bytes"),
    int64("local.retention.ms", "-2").at_least(-2).added(3, 6).inherits("log.local.retention.ms"),
    int64("max.compaction.lag.ms", long_max).at_least(1).added(2, 3).inherits("log.cleaner.max.compaction.lag.ms"),
    int32("max.message.bytes", "1000012").then(2, 5, "1048588").inherits("message.max.bytes"),
    int64("message.timestamp.after.max.ms", long_max)
        .added(3, 6)
        .then(4, 0, "3600000")
        .inherits("log.message.timestamp.after.max.ms"),
    int64("message.timestamp.before.max.ms", long_max).added(3, 6).inherits("log.message.timestamp.before.max.ms"),
    int64("message.timestamp.difference.max.ms", long_max)
        .removed(4, 0)
        .inherits("log.message.timestamp.difference.max.ms"),
    choice("message.timestamp.type", "CreateTime", "CreateTime|LogAppendTime").inherits("log.message.timestamp.type"),
    fraction("min.cleanable.dirty.ratio", "0.5").range(0, 1).inherits("log.cleaner.min.cleanable.ratio"),
    int64("min.compaction.lag.ms", "0").inherits("log.cleaner.min.compaction.lag.ms"),
    int32("min.insync.replicas", "1").at_least(1).inherits("min.insync.replicas"),
    flag("remote.log.copy.disable", "false").added(3, 9),
    flag("remote.log.delete.on.disable", "false").added(3, 9),
    flag("remote.storage.enable", "false").added(3, 6),
    int64("retention.bytes", "-1").at_least(-1).inherits("log.retention.bytes"),
    int64("retention.ms", "604800000")
        .at_least(-1)
        .inherits("log.retention.ms|log.retention.minutes|log.retention.hours"),
    int32("segment.bytes", "1073741824").at_least(14).then_at_least(4, 0, 1048576).inherits("log.segment.bytes"),
    int32("segment.index.bytes", "10485760").at_least(4).inherits("log.index.size.max.bytes"),
    int64("segment.jitter.ms", "0").inherits("log.roll.jitter.ms|log.roll.jitter.hours"),
    int64("segment.ms", "604800000").at_least(1).inherits("log.roll.ms|log.roll.hours"),
    flag("unclean.leader.election.enable", "true").then(0, 11, "false").inherits("unclean.leader.election.enable"),
};

constexpr Definition group[] = {
    int32("consumer.assignment.interval.ms", "1000").added(4, 3).inherits("group.consumer.assignment.interval.ms"),
    int32("consumer.heartbeat.interval.ms", "5000")
        .at_least(1)
        .added(4, 0)
        .inherits("group.consumer.heartbeat.interval.ms"),
    int32("consumer.session.timeout.ms", "45000").at_least(1).added(4, 0).inherits("group.consumer.session.timeout.ms"),
    int32("share.assignment.interval.ms", "1000").added(4, 3).inherits("group.share.assignment.interval.ms"),
    choice("share.auto.offset.reset", "latest", "earliest|latest|by_duration:PnDTnHnMnS").added(4, 1),
    int32("share.delivery.count.limit", "5").at_least(2).added(4, 3).inherits("group.share.delivery.count.limit"),
    int32("share.heartbeat.interval.ms", "5000").at_least(1).added(4, 1).inherits("group.share.heartbeat.interval.ms"),
    choice("share.isolation.level", "read_uncommitted", "read_committed|read_uncommitted").added(4, 1),
    int32("share.partition.max.record.locks", "2000")
        .at_least(100)
        .added(4, 3)
        .inherits("group.share.partition.max.record.locks"),
    int32("share.record.lock.duration.ms", "30000")
        .at_least(1000)
        .added(4, 1)
        .inherits("group.share.record.lock.duration.ms"),
    flag("share.renew.acknowledge.enable", "true").added(4, 3),
    int32("share.session.timeout.ms", "45000").at_least(1).added(4, 1).inherits("group.share.session.timeout.ms"),
};

}  // namespace

std::span<const Definition> broker_table() { return broker; }
std::span<const Definition> topic_table() { return topic; }
std::span<const Definition> group_table() { return group; }

}  // namespace klamm::protocol::table
