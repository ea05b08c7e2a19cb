"""The audit gives no verdict on what it half understood: it reads it rightly, or names it with status 2."""

import json

from support import KlammTest

SAFE = "acks=all\nenable.idempotence=true\n"
SAFE_SPRING = "spring.kafka.producer.acks: all\n"
STRIMZI = "apiVersion: kafka.strimzi.io/v1\nmetadata: {name: a}\n"
TOPIC = STRIMZI + "kind: KafkaTopic\nspec: {replicas: 3}\n---\n"


def broker(image="apache/kafka:3.9.0", **keys):
    environment = {"KAFKA_DEFAULT_REPLICATION_FACTOR": 3, "KAFKA_MIN_INSYNC_REPLICAS": 2}
    return {"image": image, "deploy": {"replicas": 3}, "environment": environment, **keys}


def compose(**services):
    return json.dumps({"services": {"kafka": broker(), **services}})


FOREIGN = {
    "Kafka Streams": [
        "bootstrap.servers=a:1\napplication.id=sums",
        '{"acks": "all", "processing.guarantee": "exactly_once_v2"}',
        SAFE_SPRING + "spring.kafka.streams.application-id: sums",
        compose(app={"image": "app", "environment": ["SPRING_KAFKA_STREAMS_APPLICATION_ID=sums"]}),
    ],
    "Kafka Connect worker": [
        "group.id=a\noffset.storage.file.filename=/o",
        compose(connect={"image": "confluentinc/cp-kafka-connect:7.6.1"}),
        compose(connect={"build": ".", "environment": {"CONNECT_CONFIG_STORAGE_TOPIC": "c"}}),
        compose(connect={"image": "apache/kafka", "command": "bin/connect-distributed.sh w.properties"}),
        TOPIC + STRIMZI + "kind: KafkaConnect",
    ],
    "Kafka Connect connector": [
        "connector.class=FileStreamSink\nbatch.size=1",
        '[{"name": "a", "config": {"connector.class": "Sink"}}]',
        TOPIC + STRIMZI + "kind: KafkaConnector",
    ],
    "MirrorMaker": ["acks=all\na->b.enabled = true", "clusters = a, b", TOPIC + STRIMZI + "kind: KafkaMirrorMaker2"],
    "Spring Cloud Stream": [SAFE_SPRING + "spring:\n  cloud.stream.bindings.out.destination: a"],
    "Quarkus or MicroProfile": ["%prod.mp.messaging.outgoing.a.acks=0", "quarkus:\n  http.port: 1\nkafka.acks: 0"],
    "Micronaut": ["kafka:\n  producers:\n    default: {acks: 0}"],
    "Terraform": ['resource "x" "y" {\n  p = <<E\nmin.insync.replicas = 2\nE\n}', '{"resource": {"kafka_topic": 1}}'],
    "Helm values": ["broker:\n  replicaCount: 3", "kafka:\n  image: bitnami/kafka\n  replicas: 3"],
    "Kubernetes ConfigMap": [
        "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: b",
        TOPIC + 'apiVersion: v1\nkind: ConfigMap\ndata: {p.properties: "linger.ms=1\\nacks=0"}',
    ],
    "Kubernetes Pod": [TOPIC + "apiVersion: v1\nkind: Pod\nspec: {env: [{name: KAFKA_ACKS, value: '0'}]}"],
    ".env file": ["KAFKA_ACKS=0", "export KAFKA_BROKERS=a:1"],
    "HOCON": ["producer {\n  acks = 0\n}\nother {\n  acks = all\n}"],
    "a script": ["#!/bin/sh\nlinger.ms=1"],
}


class AuditTest(KlammTest):
    def assert_refused(self, causes):
        safe = self.write("safe.properties", SAFE)
        for text, cause in causes:
            with self.subTest(text):
                self.assertIn(cause, self.refusal("audit", safe, self.write("file", text), "--json", "r.json"))
                self.assertEqual(self.files(), ["file", safe])

    def read(self, *names):
        done = self.klamm("audit", "--read-only", *names)
        report = json.loads(done.stdout)
        self.assertEqual(report["not_understood"], [])
        self.warnings = done.stderr
        return report["settings"]


class Refused(AuditTest):
    def test_a_form_that_is_not_read_is_named_even_beside_one_that_is(self):
        self.assert_refused((text, name) for name, texts in FOREIGN.items() for text in texts)

    def test_a_files_name_can_tell_its_form(self):
        for name, form in {"a.tfvars": "Terraform", ".env.prod": ".env", "values.yaml": "Helm", "a.py": "code"}.items():
            with self.subTest(name):
                self.assertIn(form, self.refusal("audit", self.write(name, "acks: all")))

    def test_a_setting_that_no_reader_takes(self):
        self.assert_refused(
            [
                (SAFE + "producer.retries=0", "file:3:1: 'producer.retries'"),
                (SAFE + "max_poll_interval_ms=1", "'max_poll_interval_ms'"),
                (SAFE + "min.insync.replicas=1", "not for the same program"),
                ("[a]\nacks=0\n[b]\nacks=all", "sections"),
                ('{"Kafka": {"EnableAutoCommit": true}}', "'Kafka.EnableAutoCommit'"),
                (SAFE_SPRING + "app:\n  kafka.topics: [{replicas: 1}]", "'app.kafka.topics[0].replicas'"),
                (SAFE_SPRING + "app.kafka.fire-and-forget: true", "fire-and-forget"),
                (SAFE_SPRING + "spring.kafka.second.producer.acks: 0", "second.producer.acks"),
                (compose(app={"image": "app", "environment": {"OPTS": "-Dspring.kafka.producer.acks=0"}}), "acks"),
                ("Topic: a PartitionCount: 1 ReplicationFactor: 3 Configs:\n\nacks=0", "'acks'"),
                ("Topic: a Partition: 0 Replicas: 1,2,3", "settings are unknown"),
                ("node.id=1\noffsets.commit.required.acks=1", "offsets.commit.required.acks"),
            ]
        )

    def test_a_placeholder_for_a_setting_that_matters(self):
        self.assert_refused(
            [
                ("acks=${LEVEL}", "${LEVEL}"),
                ("spring.kafka.consumer.enable-auto-commit=${AUTO}", "${AUTO}"),
                (SAFE_SPRING + "spring.profiles.active: ${STAGE}", "--profile"),
                (compose(kafka=broker(environment=["KAFKA_MIN_INSYNC_REPLICAS"])), "$KAFKA_MIN_INSYNC_REPLICAS"),
            ]
        )

    def test_what_spring_does_and_no_run_has(self):
        lines = {
            "spring.config.import: optional:kafka.yml": "spring.config.import",
            "spring.profiles.include: elsewhere": "'elsewhere'",
            "spring.kafka.listener.type: BATCH": "batch listener",
            "spring.kafka.retry.topic.enabled: true": "retry topics",
            "spring.kafka.listener.ack-mode: manual\nspring.kafka.consumer.enable-auto-commit: true": "does not start",
        }
        self.assert_refused((SAFE_SPRING + line, cause) for line, cause in lines.items())

    def test_a_cluster_whose_settings_are_elsewhere(self):
        controller = {"image": "apache/kafka:4.1.0", "environment": {"KAFKA_PROCESS_ROLES": "controller"}}
        self.assert_refused(
            [
                (compose(kafka=broker(env_file="a")), "env_file"),
                (compose(kafka=broker(volumes=["./conf:/mnt/shared/config/:ro"])), "mounted"),
                (compose(kafka=broker(volumes=[{"target": "/x/server.properties"}])), "mounted"),
                (compose(kafka=broker(deploy={"mode": "global"})), "number of brokers"),
                (compose(kafka=broker(command="/mine.sh")), "this command"),
                (compose(kafka=broker(command="kafka-server-start.sh config/server.properties")), "not with its"),
                (compose(more={"image": "ours/queue", "environment": ["KAFKA_NODE_ID=4"]}), "'ours/queue'"),
                (compose(kafka2={"build": "."}), "the image that it is built from"),
                (compose(more={"extends": {"file": "b.yml"}}), "extends"),
                (compose(more=broker(environment={})), "differs from the first"),
                (compose(more=broker(profiles=["large"])), "one cluster at a time"),
                (compose(init={"image": "apache/kafka", "command": "/topics.sh"}), "which topics"),
                (compose(init={"image": "x", "command": "kafka-configs --add-config retention.ms=1"}), "retention.ms"),
                (compose(kafka=broker("apache/kafka:4.1.0"), voter=controller), "the controller has min.insync"),
                (STRIMZI + "kind: Kafka\nspec: {kafka: {}}", "KafkaNodePool"),
                (STRIMZI + "kind: KafkaNodePool\nspec: {replicas: 3, roles: [broker]}", "its Kafka"),
            ]
        )

    def test_files_that_disagree(self):
        names = [self.write(f"{count}.properties", f"node.id=1\nmin.insync.replicas={count}") for count in (2, 1)]
        self.assertIn("cannot tell which is in effect", self.refusal("audit", *names))

    def test_a_file_that_the_real_program_would_also_read(self):
        for given, text, beside in [
            ("application.yml", SAFE_SPRING + "spring.profiles.active: live", "application-live.properties"),
            ("compose.yaml", compose(), "compose.override.yaml"),
            ("b.yml", compose(kafka=broker(environment={"KAFKA_MIN_INSYNC_REPLICAS": "${ISR:-2}"})), ".env"),
        ]:
            with self.subTest(given):
                self.read(self.write(given, text))
                self.write(beside, "")
                self.assertIn(beside, self.refusal("audit", given))


class Read(AuditTest):
    def test_what_is_no_setting_raises_no_doubt(self):
        others = "app.kafka.orders: orders\napp.kafka.topic.partitions: 3\nspring.datasource.hikari.auto-commit: false"
        app = {"image": "app", "environment": {"KAFKA_BROKERS": "a", "REQUEST_TIMEOUT_MS": 1}, "env_file": "a"}
        for text in [
            SAFE + "topic=orders\nhttp.retries=3\nlinger.ms=${LINGER}",
            SAFE + "key.serializer=a\nmin.insync.replicas=2",
            SAFE_SPRING + "spring.kafka.listener: {type: single, concurrency: 3}\n" + others,
            "spring.kafka.producer.acks: ${app.kafka.acks}\napp.kafka.acks: 1",
            compose(zk={"image": "wurstmeister/zookeeper", "environment": ["KAFKA_ADVERTISED_HOST_NAME=zk"]}),
            compose(app=app, kafka=broker(volumes=["data:/var/lib/kafka/data", "./certs:/etc/kafka/secrets"])),
        ]:
            with self.subTest(text):
                self.read(self.write("file", text))

    def test_which_of_springs_sources_wins(self):
        def acks(**files):
            settings = self.read(*(self.write(name.replace("_", "."), text) for name, text in files.items()))
            return [each["producer"]["acks"] for each in settings.values() if "acks" in each.get("producer", {})]

        def document(profile, value):
            return f"\n---\nspring.config.activate.on-profile: {profile}\nspring.kafka.producer.acks: {value}"

        self.assertEqual(acks(application_yml=SAFE_SPRING + "spring.profiles.default: a" + document("a", 1)), ["1"])
        overlays = {"application-a_yml": "spring.kafka.producer.acks: 0", "application-b_yml": SAFE_SPRING}
        self.assertEqual(acks(application_yml="spring.profiles: {active: a, include: b}", **overlays), ["0"])
        grouped = "spring.profiles: {active: [g, a], group.g: b}"
        self.assertEqual(acks(application_yml=grouped, **overlays), ["0"])
        self.assertEqual(
            acks(application_properties="spring.kafka.producer.acks=1", application_yml=SAFE_SPRING), ["1"]
        )

    def test_images_and_the_topics_of_a_script(self):
        variables = {"KAFKA_LOG_RETENTION_BYTES": 5, "KAFKA_MAX_MESSAGE_BYTES": 6}
        script = (
            "kafka-topics --create --if-not-exists --topic a --replication-factor=1 &&\n"
            "kafka-topics --topic b --partitions 2 \\\n --config retention.ms=7 --create; echo done"
        )
        init = {"image": "bitnami/kafka", "entrypoint": ["sh", "-c", script]}
        text = compose(kafka=broker("bitnami/kafka:3.7.1", environment=variables), init=init)
        self.assertEqual(
            self.read(self.write("file", text))["file"],
            {
                "cluster": {"brokers": 3, "config": {"log.retention.bytes": "5", "message.max.bytes": "6"}},
                "topics": {"a": {"replicas": 1, "config": {}}, "b": {"partitions": 2, "config": {"retention.ms": "7"}}},
            },
        )

    def test_a_feature_is_no_setting(self):
        self.assertEqual(self.read(self.write("file", "node.id=1\neligible.leader.replicas.version=1")), {"file": {}})
        self.assertIn("kafka-features", self.warnings)
