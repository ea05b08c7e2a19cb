"""What programs print of their settings: start-up logs, and the output of Kafka's tools."""

import json

from audit_support import SECRET, AuditTest
from printed_support import (
    BROKER,
    PRODUCER,
    WEAK,
    block,
    consumer,
    described_broker,
    described_cluster,
    entry,
    producer,
    record,
)

LOG = (
    record(f"Starting with password = {SECRET}") + block("AdminClientConfig", {"retries": 7}) + producer() + consumer()
)

TOPICS = """\
$ kafka-topics.sh --bootstrap-server a:9092 --describe
[2024-03-01 10:00:00,000] WARN a line of the log
Topic:old\tPartitionCount:1\tReplicationFactor:2\tConfigs:cleanup.policy=compact,delete,min.insync.replicas=2
\tTopic: old\tPartition: 0\tLeader: -1\tReplicas: 11,12\tIsr:
Topic: new    TopicId: abc    PartitionCount: 2    ReplicationFactor: 1    Configs:
    Topic: new    Partition: 0    Leader: none    Replicas: 13    Isr:     Elr:     LastKnownElr:
    Topic: new    Partition: 1    Leader: 14    Replicas: 14    Isr: 14    Elr: N/A    LastKnownElr: N/A
"""
TOPIC = (
    "All configs for topic old are:\n"
    + entry("cleanup.policy", "compact,delete", "DYNAMIC_TOPIC_CONFIG:cleanup.policy=compact,delete")
    + entry(
        "min.insync.replicas", 2, "STATIC_BROKER_CONFIG:min.insync.replicas=2", "DEFAULT_CONFIG:min.insync.replicas=1"
    )
    + entry("retention.ms", 7200000)
    + entry("segment.ms", 604800000)
    + entry("unclean.leader.election.enable", "false", "DEFAULT_CONFIG:unclean.leader.election.enable=false")
)
SAFE = {"default.replication.factor": 3, "min.insync.replicas": 2}
UNMODELLED = {f"custom.{n}": n for n in range(20)}


def feature(name, most, level):
    supported = f"SupportedMinVersion: 0\tSupportedMaxVersion: {most}"
    return f"Feature: {name}\t{supported}\tFinalizedVersionLevel: {level}\tEpoch: 9\n"


def prefixed(prefix, log):
    return "".join(prefix.format(n=n) + line for n, line in enumerate(log.splitlines(keepends=True), 10))


def as_json(log):
    return [{"@timestamp": "2025-02-03T10:11:12Z", "message": text} for text in log.split("2025-02-03 ")[1:]]


def json_lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def by_docker(log, **more):
    return json_lines({"log": line, "stream": "stdout", **more} for line in log.splitlines(keepends=True))


def interleaved(one, other):
    one, other = one.splitlines(keepends=True), other.splitlines(keepends=True)
    return "".join(line for pair in zip(one, other, strict=True) for line in pair)


def conf(client, *lines):
    return "".join(f"%7|1700000000.123|CONF|app#{client}| [thrd:app]: {line}\n" for line in lines)


class LogTest(AuditTest):
    def clients(self, log, *keys):
        """For each client, these keys of its report or of its settings."""
        self.read(log)
        self.assertEqual(self.warnings, "")
        return [tuple(each.get(key, each["config"].get(key)) for key in keys) for each in self.report["in_effect"]]


class Wrappings(LogTest):
    def test_each_gives_what_the_plain_log_does(self):
        plain = self.read(LOG)
        self.assertEqual(plain["producer"]["acks"], "1")
        self.assertEqual(plain["consumer"]["auto.offset.reset"], "earliest")
        self.assertEqual([each["client"] for each in self.report["in_effect"]], ["java 3.7.1"] * 2)
        for name, log in {
            "colours": LOG.replace("INFO [main] ", "\x1b[32mINFO\x1b[0;39m [main] \x1b[2m"),
            "compose": prefixed("\x1b[36mshop-1  |\x1b[0m 2025-02-03T10:11:{n}Z ", LOG),
            "kubectl": prefixed("[pod/shop-5f/app] 2025-02-03T10:11:{n}.5Z ", LOG),
            "journald": prefixed("Feb 03 10:11:{n} host java[412]: ", LOG),
            "cri": prefixed("2025-02-03T10:11:{n}Z stdout F ", LOG),
            "jboss": prefixed("10:11:{n},001 INFO  [stdout] (Thread 1) ", LOG),
            "pattern with a bar": LOG.replace("2025-02-03 ", "shop | "),
            "pasted": LOG.replace("\t", "\u00a0 \u00a0 ").replace(" \n", "\n").replace("\n", "\n\n"),
            "one line": LOG.replace("\n\t", " "),
            "syslog": LOG.replace("\n\t", "#012#011"),
            "logstash": json_lines(as_json(LOG)),
            "gson": json_lines(as_json(LOG)).replace("=", "\\u003d"),
            "docker": by_docker(LOG),
            "json in json": by_docker(json_lines(as_json(LOG))),
            "array": json.dumps(as_json(LOG)),
            "pretty": json.dumps(as_json(LOG), indent=2),
            "windows": LOG.replace("\n", "\r\n").encode("utf-16"),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.read(log), plain)
                self.assertEqual([each["client"] for each in self.report["in_effect"]], ["java 3.7.1"] * 2)

    def test_containers_are_kept_apart(self):
        one, other = producer(), producer({}, "3.6.2")
        for log in [
            interleaved(prefixed("a-1 | ", one), prefixed("a-2 | ", other.replace("\tretry.backoff.max", "\tx"))),
            interleaved(by_docker(one, pod_name="a"), by_docker(other, pod_name="b")),
        ]:
            self.assertEqual(self.clients(log, "acks", "client"), [("1", "java 3.7.1"), ("all", "java 3.6.2")])
        self.assertIn("mixed", self.refused(interleaved(one, other)))

    def test_a_block_that_is_not_whole_is_no_ground_for_a_verdict(self):
        whole = producer({})
        self.assertIn("settings:2:1: this block", self.refused(record("up") + whole[: whole.index("\tmax.block")]))
        self.assertIn("lacks delivery.timeout.ms", self.refused(whole.replace("\tdelivery.timeout.ms = 120000\n", "")))
        self.assertIn("lacks acks", self.refused(block("ProducerConfig", {"retries": 1})))
        self.assertIn("start is missing", self.refused(whole[whole.index("\tlinger") :] + consumer()))

    def test_a_shortened_block_has_defaults_for_the_rest(self):
        weak = producer()
        for log, acks in [
            (block("ProducerConfig", {"acks": 0}), "0"),
            (record("ProducerConfig values: acks = 0, retries = 2"), "0"),
            (block("ProducerConfig", {"acks": -1}) + record("Kafka version: 3.8.0"), "all"),
            (block("ProducerConfig", {"acks": 1, "enable.idempotence": "true"}), "1"),
            (weak[: weak.index("\tmax.block")], "1"),
            (block("ConsumerConfig", {"enable.auto.commit": "false"}), None),
        ]:
            self.assertEqual(self.clients(log, "acks"), [(acks,)])
            self.assertIn("shortened", " ".join(self.report["assumed"]))
        self.assertEqual(len(self.read(block("KafkaConfig", SAFE))["cluster"]["config"]), 2)
        self.assertIn("cut short", self.refused(block("KafkaConfig", SAFE | UNMODELLED)))

    def test_a_split_record_is_joined(self):
        text = json.dumps({"thread": "x" * 16000, "message": producer({"delivery.timeout.ms": 345678})})
        first, rest = text[: text.index("678")], text[text.index("678") :]
        cri = "2025-02-03T10:11:12.5Z "
        for log in [
            f"{cri}stdout P {first}\n{cri}stderr F 9\n{cri}stdout P {rest[0]}\n{cri}stdout F {rest[1:]}\n",
            "".join(
                json.dumps({"log": piece, "stream": "stdout"}, separators=",:") + "\n" for piece in [first, rest + "\n"]
            ),
        ]:
            self.assertEqual(self.clients(log, "delivery.timeout.ms"), [("345678",)])

    def test_a_log_without_settings_is_refused(self):
        self.assertIn("is at INFO", self.refused(record("Started") * 3))
        self.assertIn("no producer or consumer", self.refused(consumer({"group.id": "null"})))

    def test_a_file_that_mentions_a_log_is_none(self):
        text = "# ProducerConfig values:\nnote=ProducerConfig values:\nacks = 0\n# Topic: a PartitionCount: 1\n"
        self.assertEqual(self.read(text, name="a.properties")["producer"], {"acks": "0"})

    def test_like_clients_are_kept_once_up_to_a_limit(self):
        restarts = "".join(producer(WEAK | {"client.id": f"producer-{n}"}) for n in range(150))
        self.assertEqual(self.clients(restarts, "name"), [("",)])
        self.assertIn("limit of 100", self.refused("".join(producer({"linger.ms": n}) for n in range(101))))

    def test_a_log_may_be_past_the_limit_of_other_files(self):
        filler = record("x" * 1000) * 9000 + "y" * (9 << 20) + "\n"
        self.assertEqual(self.clients(filler + LOG, "acks"), [("1",), (None,)])
        self.assertIn("settings:9002:1:", self.refused(filler + block("ProducerConfig", {"retries": 1})))


class Releases(LogTest):
    def test_what_acts_is_not_always_what_is_printed(self):
        old = {
            "acks": 1,
            "retries": 0,
            "partitioner.class": "class org.apache.kafka.clients.producer.internals.DefaultPartitioner",
        }
        said = block("ProducerConfig", PRODUCER | {"linger.ms": 1}) + record("Instantiated an idempotent producer.")
        log = (
            producer(old, "2.0.1").replace("version:", "version :")
            + producer(old | {"enable.idempotence": "false", "transactional.id": SECRET}, "2.3.1")
            + producer({}, "3.0.0")
            + said
            + record("Kafka version: 3.1.0")
            + producer({"linger.ms": 100000}, "7.6.1-ccs")
        )
        self.assertEqual(
            self.clients(log, "client", "acks", "enable.idempotence", "retries", "delivery.timeout.ms"),
            [
                ("java 2.0.1", "all", "true", "2147483647", None),
                ("java 2.3.1", "all", "true", "2147483647", "120000"),
                ("java 3.0.0", "all", "false", "2147483647", "120000"),
                ("java 3.1.0", "all", "true", "2147483647", "120000"),
                ("java 3.6", "all", "true", "2147483647", None),
            ],
        )

    def test_the_consumer_protocol_goes_without_the_defaults_that_it_refuses(self):
        printed = {"group.remote.assignor": "null", "metadata.recovery.rebootstrap.trigger.ms": 300000}
        log = consumer(printed | {"group.protocol": "CONSUMER", "metadata.recovery.strategy": "rebootstrap"}, "4.1.0")
        names = "group.protocol", "group.remote.assignor", "session.timeout.ms", "partition.assignment.strategy"
        self.assertEqual(self.clients(log, *names), [("consumer", None, None, None)])

    def test_a_broker_has_the_last_settings_that_it_printed(self):
        first = BROKER | {"node.id": 1, "process.roles": "[broker, controller]", "zookeeper.connect": "null"}
        log = block("KafkaConfig", first) + record("Kafka version: 3.9.1")
        cluster = self.read(log + block("KafkaConfig", first | SAFE | {"log.retention.ms": 5000}))["cluster"]
        self.assertEqual(
            (cluster["config"]["min.insync.replicas"], cluster["config"]["log.retention.ms"]), ("2", "5000")
        )
        self.assertEqual((self.report["kafka"], self.warnings), ("3.9.1", ""))

    def test_librdkafka_prints_what_was_set(self):
        start = ["Client configuration:", f"  client.id = {SECRET}", "  default_topic_conf = 0x5"]
        log = (
            conf(
                "producer-1", *start, "  dr_msg_cb = 0x1", "Default topic configuration:", "  request.required.acks = 1"
            )
            + conf("producer-1", 'Topic "a" configuration:', "  request.required.acks = 0")
            + conf("consumer-2", *start, "Default topic configuration:", "  auto.offset.reset = smallest")
            + conf("producer-3", "Client configuration:", "  background_event_cb = 0x2")
        )
        self.assertEqual(
            self.clients(log, "role", "client", "acks", "auto.offset.reset"),
            [
                ("producer", "librdkafka", "1", None),
                ("producer", "librdkafka", "0", None),
                ("consumer", "librdkafka", None, "earliest"),
            ],
        )
        self.assertIn("cut short", self.refused(conf("producer-1", *start)))


class Frameworks(LogTest):
    def test_streams(self):
        settings = {"application.id": "sums", "processing.guarantee": "exactly_once_v2", "replication.factor": 2}
        assignor = {
            "partition.assignment.strategy": "[org.apache.kafka.streams.processor.internals.StreamsPartitionAssignor]"
        }
        log = (
            block("StreamsConfig", settings)
            + consumer({"client.id": "sums-a-StreamThread-1-restore-consumer", "group.id": "null"})
            + producer({"client.id": "sums-a-StreamThread-1-producer", "transactional.id": "sums-a-1"})
            + consumer(assignor | {"client.id": "sums-a-StreamThread-1-consumer", "group.id": "sums"})
        )
        self.assertEqual(
            self.clients(log, "framework", "transactional", "resends", "commit"),
            [("Kafka Streams", True, True, None), ("Kafka Streams", None, None, "with-work")],
        )
        self.assertEqual(self.report["settings"]["settings"]["topics"]["sums-changelog"]["replicas"], 2)

    def test_connect(self):
        worker = {"group.id": "fleet", "config.storage.topic": "plans", "config.storage.replication.factor": 1}
        log = (
            block("DistributedConfig", worker)
            + producer({"client.id": "fleet-offsets"})
            + consumer({"client.id": "consumer-fleet-1", "group.id": "fleet", "max.poll.interval.ms": 60000})
            + block("SourceConnectorConfig", {"name": "in-1", "errors.tolerance": "none", "password": SECRET})
            + producer(WEAK | {"client.id": "connector-producer-in-1-0"})
            + block("SinkConnectorConfig", {"name": "out", "errors.tolerance": "all"})
            + consumer({"client.id": "connector-consumer-out-0", "group.id": "connect-out"})
        )
        self.assertEqual(
            self.clients(log, "framework", "name", "resends", "then"),
            [("Kafka Connect", "in-1", True, None), ("Kafka Connect", "out", None, "skip")],
        )
        self.assertEqual(self.report["settings"]["settings"]["topics"]["plans"]["replicas"], 1)

    def test_mirror_maker(self):
        log = (
            block("MirrorSourceConfig", {"name": "MirrorSourceConnector", "replication.factor": 1})
            + consumer({"client.id": "a->b|MirrorSourceConnector-0|replication-consumer", "group.id": "null"})
            + producer({"client.id": "a->b|MirrorSourceConnector-0|offset-syncs-source-producer"})
        )
        self.assertEqual(self.clients(log, "framework"), [("MirrorMaker 2",)])
        self.assertIn(1, [each["replicas"] for each in self.report["settings"]["settings"]["topics"].values()])

    def test_each_container_has_its_own_framework(self):
        log = (
            prefixed("a | ", consumer() + record("o.s.k.l.KafkaMessageListenerContainer : g: partitions assigned"))
            + prefixed("b | ", consumer())
            + prefixed(
                "c | ", record("SRMSG18229: Configured topics") + consumer({"client.id": f"kafka-consumer-{SECRET}"})
            )
            + prefixed("c | ", producer({"client.id": f"kafka-dead-letter-topic-producer-kafka-consumer-{SECRET}"}))
        )
        self.assertEqual(
            self.clients(log, "framework", "name", "attempts", "then"),
            [
                ("Spring Kafka", "consumer 1", 10, "skip"),
                ("", "consumer 2", 1, "restart"),
                ("SmallRye Reactive Messaging", "consumer 3", 1, "dead-letter"),
            ],
        )


class Tools(AuditTest):
    def test_described_topics_go_by_their_labels(self):
        config = {"cleanup.policy": "compact,delete", "min.insync.replicas": "2"}
        topics = {
            "old": {"partitions": 1, "replicas": 2, "config": config},
            "new": {"partitions": 2, "replicas": 1, "config": {}},
        }
        for text in [TOPICS, TOPICS.replace("\n", "\r\n").encode("utf-16"), prefixed("init-1  | ", TOPICS)]:
            self.assertEqual(self.read(text), {"cluster": {"brokers": 4}, "topics": topics})
        self.assertIn("wrapped", self.refused(TOPICS.replace(",min.insync", ",\nmin.insync")))
        self.assertIn("'acks'", self.refused("Topic: a PartitionCount: 1 ReplicationFactor: 3 Configs:\n\nacks=0"))
        self.assertIn("settings are unknown", self.refused("Topic: a Partition: 0 Replicas: 1,2,3"))

    def test_brokers_keep_what_is_stated_or_decides(self):
        stated = SAFE | {"log.retention.hours": 48, "log.retention.ms": 5000, "num.io.threads": 4}
        config = {name: str(value) for name, value in SAFE.items()} | {
            "log.retention.ms": "5000",
            "offsets.topic.replication.factor": "3",
            "unclean.leader.election.enable": "false",
        }
        self.assertEqual(self.read(described_cluster(stated, 4))["cluster"], {"brokers": 4, "config": config})
        self.assertNotIn("There are", " ".join(self.report["assumed"]))
        self.assertEqual(self.warnings, "")

    def test_one_broker_may_be_one_of_several(self):
        release = entry("inter.broker.protocol.version", "3.4", "DEFAULT_CONFIG:inter.broker.protocol.version=3.6-IV2")
        self.read(described_broker(1, SAFE) + release)
        self.assertIn("There are 3 brokers.", self.report["assumed"])
        self.assertEqual(self.report["kafka"], "3.6")

    def test_what_is_in_effect_beats_a_file(self):
        files = {"all.txt": described_cluster(SAFE), "server.properties": "node.id=1\nmin.insync.replicas=1"}
        self.assertEqual(self.reading(*self.save(files))["not_understood"], [])
        self.assertIn("all.txt shows that min.insync.replicas=2 is in effect", self.warnings)

    def test_a_topic_has_its_own_settings_and_inherits_the_rest(self):
        read = self.read(TOPICS + f"$ kafka-configs --describe --all -Dpassword={SECRET}\n" + TOPIC)
        self.assertEqual(
            read["topics"]["old"]["config"], {"cleanup.policy": "compact,delete", "retention.ms": "7200000"}
        )
        self.assertEqual(read["topics"]["old"]["replicas"], 2)
        self.assertEqual(
            read["cluster"]["config"], {"min.insync.replicas": "2", "unclean.leader.election.enable": "false"}
        )

    def test_replicas_that_are_not_shown_are_assumed_aloud(self):
        for text in [
            TOPIC,
            described_cluster({"min.insync.replicas": 2}) + TOPIC,
            "Dynamic configs for broker 1 are:\n" + entry("min.insync.replicas", 2),
            "All configs for broker 1 are:\n" + entry("min.insync.replicas", 2),
        ]:
            self.read(text)
            self.assertIn("have 3 replicas, which settings does not show", " ".join(self.report["assumed"]))
        self.read(described_cluster(SAFE) + TOPIC)
        self.assertIn("have the default of 3 replicas", " ".join(self.report["assumed"]))

    def test_dynamic_settings_of_any_release(self):
        dynamic = entry("retention.ms", 9000, "DYNAMIC_TOPIC_CONFIG:retention.ms=9000")
        other = f"SCRAM credential configs for user-principal 'u' are SCRAM-SHA-256=salt={SECRET}\n"
        for text in [
            "Dynamic configs for topic new are:\n" + dynamic,
            "Configs for topic 'new' are retention.ms=9000\n",
        ]:
            self.assertEqual(self.read(TOPICS + text + other)["topics"]["new"]["config"], {"retention.ms": "9000"})
        read = self.read(
            "Configs for broker 1 are:\nDefault config for brokers in the cluster are:\n"
            + entry("min.insync.replicas", 2)
        )
        self.assertEqual(read["cluster"]["config"], {"min.insync.replicas": "2"})
        self.assertIn("--all", " ".join(self.report["assumed"]))

    def test_output_that_is_cut_is_no_ground_for_a_verdict(self):
        self.assertIn("is missing", self.refused(entry("min.insync.replicas", 2)))
        self.assertIn("cut short", self.refused(described_broker(1, SAFE | UNMODELLED).replace("  offsets.", "  x.")))

    def test_features_give_their_finalized_levels_and_the_release(self):
        others = feature("eligible.leader.replicas.version", 1, 0) + feature("kraft.version", 1, 1)
        for version in [
            feature("metadata.version", "4.1-IV1", "3.9-IV0"),
            feature("metadata.version", "UNKNOWN 27", "3.9-IV0"),
            feature("confluent.metadata.version", "CP-8.1-IV1A", "CP-7.9-IV0")
            + feature("metadata.version", "4.1-IV1", "UNKNOWN 0"),
        ]:
            levels = self.read(others + version)["cluster"]["features"]
            self.assertEqual(levels, {"eligible.leader.replicas.version": "0", "metadata.version": "3.9-IV0"})
            self.assertEqual(self.report["kafka"], "4.1")
        self.assertIn("--kafka", self.refused(feature("metadata.version", "UNKNOWN 99", "UNKNOWN 99")))
