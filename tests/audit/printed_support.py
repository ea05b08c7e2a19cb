"""Made-up output in the shape that Kafka's programs print."""

from audit_support import SECRET

CLIENT = {
    "bootstrap.servers": f"[{SECRET}:9092, b:9092]",
    "client.dns.lookup": "use_all_dns_ips",
    "client.id": SECRET,
    "connections.max.idle.ms": 540000,
    "metadata.max.age.ms": 300000,
    "metric.reporters": "[]",
    "reconnect.backoff.ms": 50,
    "request.timeout.ms": 30000,
    "retry.backoff.max.ms": 1000,
    "retry.backoff.ms": 100,
    "sasl.jaas.config": "[hidden]",
    "socket.connection.setup.timeout.max.ms": 30000,
    "socket.connection.setup.timeout.ms": 10000,
    "ssl.truststore.location": f"C:\\new\\{SECRET}",
}
PRODUCER = CLIENT | {
    "acks": -1,
    "batch.size": 16384,
    "buffer.memory": 33554432,
    "delivery.timeout.ms": 120000,
    "enable.idempotence": "true",
    "linger.ms": 0,
    "max.block.ms": 60000,
    "max.in.flight.requests.per.connection": 5,
    "metadata.max.idle.ms": 300000,
    "partitioner.class": "null",
    "retries": 2147483647,
    "transaction.timeout.ms": 60000,
    "transactional.id": "null",
    "value.serializer": "class a.Writer",
}
CONSUMER = CLIENT | {
    "allow.auto.create.topics": "true",
    "auto.commit.interval.ms": 5000,
    "auto.offset.reset": "earliest",
    "check.crcs": "true",
    "default.api.timeout.ms": 60000,
    "enable.auto.commit": "false",
    "group.id": SECRET,
    "group.instance.id": "null",
    "group.protocol": "classic",
    "heartbeat.interval.ms": 3000,
    "isolation.level": "read_uncommitted",
    "max.poll.interval.ms": 300000,
    "partition.assignment.strategy": "[class org.apache.kafka.clients.consumer.RangeAssignor]",
    "session.timeout.ms": 45000,
    "value.deserializer": "class a.Reader",
}
BROKER = {
    "default.replication.factor": 1,
    "log.retention.hours": 168,
    "log.retention.ms": "null",
    "min.insync.replicas": 1,
    "num.io.threads": 8,
    "offsets.topic.replication.factor": 3,
    "process.roles": "broker,controller",
    "unclean.leader.election.enable": "false",
}
WEAK = {"acks": 1, "enable.idempotence": "false"}


def record(message):
    return f"2025-02-03 10:11:12,345 INFO [main] {message}\n"


def block(name, settings):
    return record(f"{name} values: \n" + "".join(f"\t{key} = {settings[key]}\n" for key in sorted(settings)))


def producer(settings=WEAK, version="3.7.1"):
    return block("ProducerConfig", PRODUCER | settings) + record(f"Kafka version: {version}")


def consumer(settings={}, version="3.7.1"):  # noqa: B006
    return block("ConsumerConfig", CONSUMER | settings) + record(f"Kafka version: {version}")


def entry(name, value, *synonyms):
    return f"  {name}={value} sensitive=false synonyms={{{', '.join(synonyms)}}}\n"


def described_broker(number, stated, source="STATIC_BROKER_CONFIG"):
    def synonyms(name):
        default = [f"DEFAULT_CONFIG:{name}={BROKER[name]}"] if BROKER.get(name, "null") != "null" else []
        return ([f"{source}:{name}={stated[name]}"] if name in stated else []) + default

    lines = [entry(name, value, *synonyms(name)) for name, value in (BROKER | stated).items()]
    lines.append("  ssl.key.password=null sensitive=true synonyms={STATIC_BROKER_CONFIG:ssl.key.password=null}\n")
    lines.append(entry("listeners", SECRET, f"STATIC_BROKER_CONFIG:listeners={SECRET}"))
    return f"All configs for broker {number} are:\n" + "".join(lines)


def described_cluster(stated, count=3):
    brokers = "".join(described_broker(number, stated) for number in range(count))
    return brokers + "Default configs for brokers in the cluster are:\n"
