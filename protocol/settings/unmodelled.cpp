// Settings that Kafka has, or once had, and Klamm does not model. They get a warning where any other name is an error.
#include "protocol/settings/names.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

constexpr std::string_view everywhere =
    "config.providers config.providers. metric.reporters metrics.num.samples metrics.recording.level "
    "metrics.sample.window.ms auto.include.jmx.reporter sasl. security.providers ssl. ";

constexpr std::string_view of_broker =
    "add.partitions.to.txn. advertised.host.name advertised.listeners advertised.port "
    "alter.config.policy.class.name alter.log.dirs.replication.quota. background.threads "
    "broker.id broker.id.generation.enable broker.rack client.quota.callback.class compression.gzip.level "
    "compression.lz4.level compression.zstd.level confluent. "
    "control.plane.listener.name controller.listener.names controller.performance. "
    "controller.quorum.append.linger.ms controller.quorum.auto.join.enable controller.quorum.bootstrap.servers "
    "controller.quorum.fetch.max.bytes controller.quorum.fetch.snapshot.max.bytes controller.quorum.retry.backoff.ms "
    "controller.quorum.voters controller.quota. cordoned.log.dirs create.topic.policy.class.name delegation.token. "
    "delete.records.purgatory.purge.interval.requests early.start.listeners eligible.leader.replicas.enable "
    "errors.deadletterqueue. fetch.purgatory.purge.interval.requests follower.fetch.last.tiered.offset.enable "
    "follower.replication.throttled.rate group.consumer. group.coordinator. group.share. group.streams. host.name "
    "initial.broker.registration.timeout.ms inter.broker.listener.name inter.broker.protocol.version kafka.metrics. "
    "leader.replication.throttled.rate listener.name. listener.security.protocol.map listeners "
    "log.cleaner.dedupe.buffer.size log.cleaner.io. log.cleaner.threads log.dir.failure.timeout.ms "
    "log.message.downconversion.enable log.message.format.version "
    "log.preallocate log.remote.copy.lag.bytes log.remote.copy.lag.ms max.connection.creation.rate max.connections "
    "max.connections.per.ip max.connections.per.ip.overrides max.decompressed.message.bytes "
    "max.request.partition.size.limit metadata.log. metadata.max.idle.interval.ms metadata.max.retention.bytes "
    "metadata.max.retention.ms metrics.jmx. node.id num.io.threads num.network.threads "
    "num.recovery.threads.per.data.dir num.replica.alter.log.dirs.threads offsets.commit.required.acks "
    "offsets.load.buffer.size offsets.topic.compression.codec password.encoder. port principal.builder.class "
    "process.roles producer.purgatory.purge.interval.requests queued.max.request.bytes queued.max.requests quota. "
    "remote.log.index. remote.log.manager.copier. remote.log.manager.copy. remote.log.manager.expiration. "
    "remote.log.manager.fetch. remote.log.manager.follower. remote.log.manager.task.retry. "
    "remote.log.manager.thread.pool.size remote.log.metadata. remote.log.storage.manager. rlmm.config. rsm.config. "
    "replica.alter.log.dirs.io.max.bytes.per.second replication.quota. "
    "reserved.broker.max.id security.inter.broker.protocol server.max.startup.time.ms share. "
    "socket.connection.setup.timeout.max.ms socket.connection.setup.timeout.ms socket.listen.backlog.size "
    "socket.receive.buffer.bytes socket.send.buffer.bytes telemetry.max.bytes "
    "transaction.state.log.load.buffer.size transaction.two.phase.commit.enable unstable.api.versions.enable "
    "unstable.feature.versions.enable zookeeper.clientCnxnSocket zookeeper.connect zookeeper.connection.timeout.ms "
    "zookeeper.max.in.flight.requests zookeeper.metadata.migration. zookeeper.set.acl zookeeper.ssl. "
    "zookeeper.sync.time.ms";

constexpr std::string_view of_topic =
    "compression.gzip.level compression.lz4.level compression.zstd.level confluent. "
    "errors.deadletterqueue.group.enable follower.replication.throttled.replicas internal.segment.bytes "
    "leader.replication.throttled.replicas max.decompressed.message.bytes "
    "message.downconversion.enable message.format.version preallocate remote.copy.lag.bytes remote.copy.lag.ms";

// With those of the schema registry's serializers, which share a client's file.
constexpr std::string_view of_client =
    "auto.register.schemas basic.auth. bearer.auth. bootstrap.resolve.timeout.ms client.dns.lookup "
    "enable.metrics.push interceptor.classes metadata.cluster.check.enable schema.registry. security.protocol "
    "specific.avro.reader use.latest.version ";

constexpr std::string_view of_producer =
    "buffer.memory.allocation.strategy client.rack compression.gzip.level compression.lz4.level "
    "compression.zstd.level key.serializer metadata.fetch.timeout.ms partitioner.rack.aware timeout.ms "
    "transaction.two.phase.commit.enable value.serializer";

constexpr std::string_view of_consumer =
    "exclude.internal.topics internal.leave.group.on.close key.deserializer share. "
    "value.deserializer";

constexpr std::string_view of_librdkafka =
    "api.version. auto.commit.enable broker.address. broker.version.fallback builtin.features "
    "compression.level consume.callback.max.messages coordinator.query.interval.ms debug delivery.report.only.error "
    "enable.gapless.guarantee enable.partition.eof enable.random.seed enable.sasl.oauthbearer.unsecure.jwt "
    "enable.ssl.certificate.verification fetch.queue.backoff.ms group.protocol.type https. "
    "internal.termination.signal log. log_level message.copy.max.bytes offset.store. "
    "plugin.library.paths produce.offset.report queue.buffering.backpressure.threshold queued.max.messages.kbytes "
    "queued.min.messages queuing.strategy receive.message.max.bytes reconnect.backoff.jitter.ms "
    "socket.blocking.max.ms socket.keepalive.enable socket.max.fails socket.nagle.disable statistics.interval.ms "
    "topic.blacklist topic.metadata.refresh.fast.cnt topic.metadata.refresh.fast.interval.ms "
    "topic.metadata.refresh.sparse";

std::vector<std::string_view> words_of(std::initializer_list<std::string_view> lists) {
  std::vector<std::string_view> names;
  for (const std::string_view list : lists) {
    for (const std::string_view name : split(list, ' ')) names.push_back(name);
  }
  return names;
}

}  // namespace

std::vector<std::string_view> unmodelled_names(Scope scope) {
  switch (scope) {
    case Scope::broker: return words_of({everywhere, of_broker});
    case Scope::topic: return words_of({of_topic});
    case Scope::group: return {"streams.", "consumer.assignor.offload.enable", "share.assignor.offload.enable"};
    case Scope::producer: return words_of({everywhere, of_client, of_producer});
    case Scope::consumer: return words_of({everywhere, of_client, of_consumer});
    case Scope::admin: return words_of({everywhere, of_client, "bootstrap.controllers"});
    case Scope::librdkafka: return words_of({everywhere, of_client, of_librdkafka});
  }
  return {};
}

}  // namespace klamm::protocol
