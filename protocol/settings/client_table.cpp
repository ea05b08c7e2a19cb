// The settings of clients, each table in order of name.
#include "protocol/settings/table.h"

namespace klamm::protocol::table {
namespace {

// What the Java producer, consumer and admin client have in common.
constexpr Definition client[] = {
    list("bootstrap.servers", ""),
    text("client.id", ""),
    int64("connections.max.idle.ms", "540000").at_least(-1),
    int64("metadata.max.age.ms", "300000"),
    int64("metadata.recovery.rebootstrap.trigger.ms", "300000").added(4, 0),
    choice("metadata.recovery.strategy", "none", "none|rebootstrap").added(3, 8).then(4, 0, "rebootstrap"),
    int64("reconnect.backoff.max.ms", "1000").added(0, 11),
    int64("reconnect.backoff.ms", "50"),
    int64("retry.backoff.max.ms", "1000").added(3, 7),
    int64("retry.backoff.ms", "100"),
    int32("send.buffer.bytes", "131072").at_least(-1),
    int64("socket.connection.setup.timeout.max.ms", "127000").added(2, 7).then(2, 8, "30000"),
    int64("socket.connection.setup.timeout.ms", "10000").added(2, 7),
};

constexpr Definition producer[] = {
    choice("acks", "1", "0|1|all=-1").then(3, 0, "all"),
    int32("batch.size", "16384"),
    flag("block.on.buffer.full", "false").removed(0, 11),
    int64("buffer.memory", "33554432"),
    choice("compression.type", "none", "none|gzip|snappy|lz4|zstd@2.1"),
    int32("delivery.timeout.ms", "120000").added(2, 1),
    flag("enable.idempotence", "false").added(0, 11).then(3, 0, "true"),
    int64("linger.ms", "0").then(4, 0, "5"),
    int64("max.block.ms", "60000"),
    int32("max.in.flight.requests.per.connection", "5").at_least(1),
    int32("max.request.size", "1048576"),
    int64("metadata.max.idle.ms", "300000").at_least(5000).added(2, 5),
    flag("partitioner.adaptive.partitioning.enable", "true").added(3, 3),
    int64("partitioner.availability.timeout.ms", "0").added(3, 3),
    choice("partitioner.class", "org.apache.kafka.clients.producer.internals.DefaultPartitioner",
           "org.apache.kafka.clients.producer.internals.DefaultPartitioner=DefaultPartitioner|org.apache.kafka.clients."
           "producer.RoundRobinPartitioner=RoundRobinPartitioner@2.4|org.apache.kafka.clients.producer."
           "UniformStickyPartitioner=UniformStickyPartitioner@2.4")
        .then(3, 3, ""),
    flag("partitioner.ignore.keys", "false").added(3, 3),
    int32("receive.buffer.bytes", "32768").at_least(-1),
    int32("request.timeout.ms", "30000"),
    int32("retries", "0").then(2, 1, int_max),
    int32("transaction.timeout.ms", "60000").added(0, 11),
    text("transactional.id", "").added(0, 11),
};

constexpr Definition consumer[] = {
    flag("allow.auto.create.topics", "true").added(2, 3),
    int32("auto.commit.interval.ms", "5000"),
    choice("auto.offset.reset", "latest", "earliest|latest|none"),
    flag("check.crcs", "true"),
    text("client.rack", "").added(2, 3),
    int32("default.api.timeout.ms", "60000").added(2, 0),
    flag("enable.auto.commit", "true"),
    int32("fetch.max.bytes", "52428800"),
    int32("fetch.max.wait.ms", "500"),
    int32("fetch.min.bytes", "1"),
    text("group.id", ""),
    text("group.instance.id", "").added(2, 3),
    choice("group.protocol", "classic", "classic|consumer").added(3, 7),
    choice("group.remote.assignor", "", "uniform|range").added(3, 7),
    int32("heartbeat.interval.ms", "3000").at_least(1),
    choice("isolation.level", "read_uncommitted", "read_uncommitted|read_committed").added(0, 11),
    int32("max.partition.fetch.bytes", "1048576"),
    int32("max.poll.interval.ms", "300000").at_least(1),
    int32("max.poll.records", "500").at_least(1),
    list("partition.assignment.strategy", "org.apache.kafka.clients.consumer.RangeAssignor",
         "org.apache.kafka.clients.consumer.RangeAssignor=RangeAssignor=range|org.apache.kafka.clients.consumer."
         "RoundRobinAssignor=RoundRobinAssignor=roundrobin|org.apache.kafka.clients.consumer.StickyAssignor="
         "StickyAssignor=sticky@0.11|org.apache.kafka.clients.consumer.CooperativeStickyAssignor="
         "CooperativeStickyAssignor=cooperative-sticky@2.4")
        .then(3, 0,
              "org.apache.kafka.clients.consumer.RangeAssignor,org.apache.kafka.clients.consumer."
              "CooperativeStickyAssignor"),
    int32("receive.buffer.bytes", "65536").at_least(-1),
    int32("request.timeout.ms", "305000").then(2, 0, "30000"),
    int32("session.timeout.ms", "10000").at_least(1).then(3, 0, "45000"),
    choice("share.acknowledgement.mode", "implicit", "implicit|explicit").added(4, 1),
    choice("share.acquire.mode", "batch_optimized", "batch_optimized|record_limit").added(4, 2),
};

constexpr Definition admin[] = {
    int32("default.api.timeout.ms", "60000"),
    int32("receive.buffer.bytes", "65536").at_least(-1),
    int32("request.timeout.ms", "30000"),
    int32("retries", int_max),
};

// With the defaults of librdkafka 2.x, whatever Kafka's release.
constexpr Definition librdkafka[] = {
    alias("acks", "request.required.acks"),
    flag("allow.auto.create.topics", "false"),
    int32("auto.commit.interval.ms", "5000").range(0, 86400000),
    choice("auto.offset.reset", "latest", "earliest=smallest=beginning|latest=largest=end|none=error"),
    int32("batch.num.messages", "10000").range(1, 1000000),
    int32("batch.size", "1000000").at_least(1),
    alias("bootstrap.servers", "metadata.broker.list"),
    flag("check.crcs", "false"),
    text("client.id", ""),
    text("client.rack", ""),
    choice("compression.codec", "none", "none|gzip|snappy|lz4|zstd"),
    alias("compression.type", "compression.codec"),
    int32("connections.max.idle.ms", "0"),
    alias("delivery.timeout.ms", "message.timeout.ms"),
    flag("enable.auto.commit", "true"),
    flag("enable.auto.offset.store", "true"),
    flag("enable.idempotence", "false"),
    int32("fetch.error.backoff.ms", "500").range(0, 300000),
    int32("fetch.max.bytes", "52428800").range(0, 2147483135),
    int32("fetch.message.max.bytes", "1048576").range(1, 1000000000),
    int32("fetch.min.bytes", "1"),
    int32("fetch.wait.max.ms", "500").range(0, 300000),
    text("group.id", ""),
    text("group.instance.id", ""),
    choice("group.protocol", "classic", "classic|consumer"),
    choice("group.remote.assignor", "", "uniform|range"),
    int32("heartbeat.interval.ms", "3000").range(1, 3600000),
    choice("isolation.level", "read_committed", "read_uncommitted|read_committed"),
    alias("linger.ms", "queue.buffering.max.ms"),
    alias("max.in.flight", "max.in.flight.requests.per.connection"),
    int32("max.in.flight.requests.per.connection", "1000000").range(1, 1000000),
    alias("max.partition.fetch.bytes", "fetch.message.max.bytes"),
    int32("max.poll.interval.ms", "300000").range(1, 86400000),
    int32("message.max.bytes", "1000000").range(1000, 1000000000),
    int32("message.send.max.retries", int_max),
    int32("message.timeout.ms", "300000"),
    list("metadata.broker.list", ""),
    int32("metadata.max.age.ms", "900000").range(1, 86400000),
    int32("metadata.recovery.rebootstrap.trigger.ms", "300000"),
    choice("metadata.recovery.strategy", "rebootstrap", "none|rebootstrap"),
    list("partition.assignment.strategy", "range,roundrobin", "range|roundrobin|cooperative-sticky"),
    choice("partitioner", "consistent_random",
           "consistent_random|consistent|random|murmur2|murmur2_random|fnv1a|fnv1a_random"),
    int32("queue.buffering.max.kbytes", "1048576").at_least(1),
    int32("queue.buffering.max.messages", "100000"),
    fraction("queue.buffering.max.ms", "5").range(0, 900000),
    int32("reconnect.backoff.max.ms", "10000").range(0, 3600000),
    int32("reconnect.backoff.ms", "100").range(0, 3600000),
    choice("request.required.acks", "all", "0|1|all=-1"),
    int32("request.timeout.ms", "30000").range(1, 900000),
    alias("retries", "message.send.max.retries"),
    int32("retry.backoff.max.ms", "1000").range(1, 300000),
    int32("retry.backoff.ms", "100").range(1, 300000),
    int32("session.timeout.ms", "45000").range(1, 3600000),
    int32("socket.connection.setup.timeout.ms", "30000").at_least(1000),
    int32("socket.receive.buffer.bytes", "0").range(0, 100000000),
    int32("socket.send.buffer.bytes", "0").range(0, 100000000),
    int32("socket.timeout.ms", "60000").range(10, 300000),
    int32("sticky.partitioning.linger.ms", "10").range(0, 900000),
    int32("topic.metadata.propagation.max.ms", "30000").range(0, 3600000),
    int32("topic.metadata.refresh.interval.ms", "300000").range(-1, 3600000),
    int32("transaction.timeout.ms", "60000").at_least(1000),
    text("transactional.id", ""),
};

}  // namespace

std::span<const Definition> client_table() { return client; }
std::span<const Definition> producer_table() { return producer; }
std::span<const Definition> consumer_table() { return consumer; }
std::span<const Definition> admin_table() { return admin; }
std::span<const Definition> librdkafka_table() { return librdkafka; }

}  // namespace klamm::protocol::table
