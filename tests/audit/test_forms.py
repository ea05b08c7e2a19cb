"""What `klamm audit` makes of each form of file. No fault is played here."""

import json
import textwrap

from support import KlammTest

SECRET = "hunter2"

BROKER = """\
# One of three
process.roles=broker
node.id=4
listeners=PLAINTEXT://:9092,\\
    INTERNAL://:9094
default.replication.factor : 3
min.insync.replicas 2
unclean.leader.election.enable=false
! auto.create.topics.enable=false
log.retention.hours=24
log.retention.minutes=90
  unclean.leader.election.enable=True\t
retention.bytes=1000
num.io.threads=16
"""

SPRING = """\
spring:
  profiles.active: ${STAGE:live}
  kafka:
    properties:
      retry.backoff.ms: 250
      isolation.level: read_committed
      linger.ms: 1
    producer:
      acks: 0
      retries: ${TRIES:${app.tries}}
      batchSize: 64KB
      linger-ms: 7
      properties:
        "[max.block.ms]": 1000
        [linger.ms]: 15
        request: {timeout: {ms: 9000}}
    consumer:
      group-id: ${random.uuid}
      enable_auto_commit: on
      heartbeat-interval: PT2S
      fetch-max-wait: 1s
      isolation-level: read-committed
      max-poll-records: 10
      properties:
        max.poll.records: 20
        spring.json.trusted.packages: "*"
app: {tries: 9, version: 1}
---
spring.config.activate.on-profile: live & !test
spring.kafka.producer.acks: ${ACKS:-1}
---
spring.config.activate.on-profile: test
spring.kafka.producer.acks: 1
"""

COMPOSE = """\
x-safe: &safe {KAFKA_MIN_INSYNC_REPLICAS: 2, KAFKA_NUM_PARTITIONS: 8}
x-lax: &lax {KAFKA_MIN_INSYNC_REPLICAS: 1, KAFKA_LOG4J_LOGGERS: a=b}
services:
  voter:
    image: confluentinc/cp-kafka:7.6.1
    environment: {KAFKA_PROCESS_ROLES: controller}
  one: &broker
    image: mirror.example.org:5000/confluentinc/cp-kafka:${TAG:-7.6.1}
    environment:
      KAFKA_NUM_PARTITIONS: ${PARTS-12}
      <<: [*safe, *lax]
      KAFKA_CFG_DEFAULT_REPLICATION_FACTOR: 2
      KAFKA_LOG_RETENTION_MS:
  two: *broker
  topics:
    image: confluentinc/cp-kafka:7.6.1
    command: [bash, -c, kafka-topics --create --topic a]
  rest:
    image: confluentinc/cp-kafka-rest:7.6.1
    environment: {KAFKA_REST_HOST_NAME: rest}
"""

STRIMZI = """\
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata: {name: events-v2, labels: {strimzi.io/cluster: main}}
spec: {topicName: Events.V2, config: {retention.ms: 31536000000, cleanup.policy: "compact,delete"}}
---
apiVersion: v1
kind: ConfigMap
data: {rules: "{{ $labels.pod }}"}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: main}
spec:
  kafka: {version: 4.0.0, replicas: 9, config: {default.replication.factor: "3"}}
""" + "".join(
    f"""\
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata: {{name: pool, labels: {{strimzi.io/cluster: {cluster}}}}}
spec: {{replicas: {replicas}, roles: {roles}}}
"""
    for cluster, replicas, roles in [
        ("main", 2, "[broker]"),
        ("main", 3, "[controller, broker]"),
        ("main", 3, "[controller]"),
        ("other", 7, "[broker]"),
    ]
)

DESCRIBED = """\
me@box:~$ kafka-topics --describe
[2024-03-01 10:00:00,000] WARN a line of the log
Topic:old\tPartitionCount:1\tReplicationFactor:2\tConfigs:cleanup.policy=compact,delete,min.insync.replicas=2
\tTopic: old\tPartition: 0\tLeader: -1\tReplicas: 11,12\tIsr:
Topic: new    TopicId: abc    PartitionCount: 2    ReplicationFactor: 1    Configs:
    Topic: new    Partition: 0    Leader: none    Replicas: 13    Isr:     Elr:     LastKnownElr:
    Topic: new    Partition: 1    Leader: 14    Replicas: 14    Isr: 14    Elr: N/A    LastKnownElr: N/A
"""

LIBRDKAFKA = """\
# For both clients
bootstrap.servers=a:9092
acks=0
topic.request.required.acks=-1
message.timeout.ms=0
queue.buffering.max.ms=0.5
queue.buffering.max.messages=500
enable.idempotence=1
retry.backoff.ms=300
group.id=readers
topic.auto.offset.reset=Beginning
fetch.wait.max.ms=100
"""


class FormTest(KlammTest):
    def read(self, text, *flags, name="settings"):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        done = self.klamm("audit", "--read-only", name, *flags)
        self.warnings = done.stderr
        self.report = json.loads(done.stdout)
        return self.report["settings"][name]

    def refused(self, text, name="settings"):
        return self.refusal("audit", "--read-only", self.write(name, textwrap.dedent(text)))


class Properties(FormTest):
    def test_a_brokers_file_gives_what_takes_effect(self):
        config = {
            "default.replication.factor": "3",
            "min.insync.replicas": "2",
            "unclean.leader.election.enable": "true",
            "log.retention.minutes": "90",
        }
        self.assertEqual(self.read(BROKER), {"cluster": {"config": config}})
        self.assertIn("settings:10:1: warning: Kafka ignores this: log.retention.minutes beats", self.warnings)
        self.assertRegex(self.warnings, "settings:13:1: .* did you mean 'log.retention.bytes'")
        self.assertIn("num.io.threads", self.report["assumed"][-1])

    def test_the_role_comes_from_the_names(self):
        self.assertEqual(self.read("acks=-1\nre\\u0074ries=+3"), {"producer": {"acks": "all", "retries": "3"}})
        self.assertEqual(self.read("group.id=a\nretry.backoff.ms=5"), {"consumer": {"retry.backoff.ms": "5"}})
        self.assertEqual(self.read("bootstrap.servers=a:1"), {"producer": {}, "consumer": {}})
        self.assertEqual(self.read("retention.ms=5"), {"topics": {"settings": {"config": {"retention.ms": "5"}}}})
        self.assertEqual(self.read('{"acks": "1"}'), {"producer": {"acks": "1"}})

    def test_a_comment_never_continues_and_only_the_last_value_counts(self):
        self.assertEqual(
            self.read("acks=nonsense\n# a\\\nacks=1\nlinger.ms=1\\\n  0"), self.read("acks=1\nlinger.ms=10")
        )

    def test_java_loses_a_first_line_behind_a_byte_order_mark(self):
        self.assertEqual(self.read("\ufeffacks=all\nretries=1"), {"producer": {"retries": "1"}})
        self.assertIn("byte order mark", self.warnings)

    def test_what_kafka_refuses_is_refused_at_its_line(self):
        for line, cause in {
            'acks="all"': "the quotes are part of the value",
            "acks=ALL": "takes only 'all'",
            "acks=2": "0, 1 or all",
            "linger.ms=5 # short": "a remark",
            "linger.ms=5ms": "not a whole number",
            "retries=99999999999": "limit",
            "enable.idempotence=yes": "neither true nor false",
        }.items():
            with self.subTest(line):
                message = self.refused("batch.size=1\n" + line)
                self.assertIn(cause, message)
                self.assertTrue(message.startswith("settings:2:1: "), message)
        self.assertIn("would not start", self.refused("acks=1\nenable.idempotence=true"))

    def test_a_placeholder_takes_its_default_or_is_named(self):
        self.assertEqual(self.read("acks=${A:-0}\nretries=${R:4}"), {"producer": {"acks": "0", "retries": "4"}})
        for value in ["${HOME}", "$HOME", "${env:HOME}", "{{ home }}"]:
            with self.subTest(value):
                self.assertEqual(self.read(f"acks=1\nacks={value}"), {"producer": {}})
                self.assertIn(f"acks depends on '{value}'", self.warnings)
                self.assertIn(value, self.report["assumed"][0])

    def test_librdkafka_goes_by_kafkas_names(self):
        producer = {
            "acks": "all",
            "delivery.timeout.ms": "0",
            "linger.ms": "0.5",
            "queue.buffering.max.messages": "500",
            "enable.idempotence": "true",
            "retry.backoff.ms": "300",
        }
        consumer = {"auto.offset.reset": "earliest", "fetch.wait.max.ms": "100", "retry.backoff.ms": "300"}
        self.assertEqual(self.read(LIBRDKAFKA), {"producer": producer, "consumer": consumer})
        self.assertEqual(self.warnings, "")


class Spring(FormTest):
    def test_keys_bind_loosely_and_the_strongest_wins(self):
        producer = {
            "acks": "all",
            "retries": "9",
            "batch.size": "65536",
            "linger.ms": "15",
            "max.block.ms": "1000",
            "request.timeout.ms": "9000",
            "retry.backoff.ms": "250",
        }
        consumer = {
            "enable.auto.commit": "true",
            "heartbeat.interval.ms": "2000",
            "fetch.max.wait.ms": "1000",
            "isolation.level": "read_committed",
            "max.poll.records": "20",
            "retry.backoff.ms": "250",
        }
        self.assertEqual(self.read(SPRING), {"producer": producer, "consumer": consumer})
        for warning in ["did you mean 'producer.properties.linger.ms'", "always has a value", "profile 'test'"]:
            self.assertIn(warning, self.warnings)
        self.assertEqual(self.warnings.count("warning"), 3)
        self.assertEqual(self.read(SPRING, "--profile", "test")["producer"]["acks"], "1")

    def test_a_profiles_file_lies_over_the_base_file(self):
        self.write("application.yml", "spring.kafka.producer: {acks: 1, retries: 2}\nspring.profiles.active: @stage@")
        self.write("application-a.properties", "spring.kafka.producer.acks=0\n#---\nspring.kafka.producer.acks=all")
        self.write("application-b.yml", "spring.kafka.producer.acks: 0")
        names = ["application-a.properties", "application.yml"]
        self.assertEqual(
            json.loads(self.klamm("audit", "--read-only", *names).stdout)["settings"],
            {names[0]: {"producer": {"acks": "all"}}, names[1]: {"producer": {"retries": "2"}}},
        )
        self.assertIn("choose one with --profile", self.refusal("audit", *names, "application-b.yml"))

    def test_placeholders_in_a_circle_are_refused(self):
        self.assertIn("circle", self.refused("a=${b}${b}\nb=${a}${a}\nspring.kafka.producer.acks=${a}"))


class Clusters(FormTest):
    def test_compose_counts_only_brokers(self):
        config = {"min.insync.replicas": "2", "num.partitions": "12"}
        self.assertEqual(self.read(COMPOSE)["cluster"], {"brokers": 2, "config": config})
        self.assertEqual(self.report["kafka"], "3.6")
        self.assertIn("ignores KAFKA_CFG_DEFAULT_REPLICATION_FACTOR", self.warnings)
        self.assertIn("'$KAFKA_LOG_RETENTION_MS'", self.warnings)

    def test_an_override_in_the_command_wins(self):
        service = "services:\n  k:\n    image: apache/kafka\n    environment: [KAFKA_NUM_PARTITIONS=3]\n    command: "
        for command in [
            "kafka-server-start.sh server.properties --override num.partitions=1",
            "[sh, -c, 'kafka-server-start.sh s --override \"num.partitions=${COUNT:-1}\"']",
            "[kafka-server-start.sh, s, --override=num.partitions=1]",
        ]:
            self.assertEqual(self.read(service + command)["cluster"]["config"], {"num.partitions": "1"})

    def test_each_image_has_its_own_rule(self):
        def service(image, *variables):
            return self.read(f"services:\n  k:\n    image: {image}\n    environment: {json.dumps(variables)}")

        variables = ["KAFKA_NUM_PARTITIONS=2", "KAFKA_CFG_NUM_PARTITIONS=3", "KAFKA_MIN_INSYNC_REPLICAS=2"]
        self.assertEqual(
            service("bitnamilegacy/kafka:3.4.1-r2", *variables)["cluster"]["config"], {"num.partitions": "2"}
        )
        self.assertEqual(self.report["kafka"], "3.4.1")
        topics = service("wurstmeister/kafka:2.13-2.8.1", "KAFKA_CREATE_TOPICS=a:3:1:compact")["topics"]
        self.assertEqual(topics, {"a": {"partitions": 3, "replicas": 1, "config": {"cleanup.policy": "compact"}}})
        self.assertEqual(self.report["kafka"], "2.8.1")
        quoted = 'services:\n  k:\n    image: apache/kafka\n    environment:\n      - KAFKA_NUM_PARTITIONS="2"'
        self.assertIn("settings:5:9: num.partitions", self.refused(quoted))

    def test_brokers_that_differ_are_named(self):
        self.read(COMPOSE.replace("two: *broker", "two: {image: apache/kafka, environment: *lax}"))
        self.assertIn("differs from the first in min.insync.replicas", self.warnings)

    def test_strimzi_sums_the_pools_of_its_cluster(self):
        topic = {"config": {"retention.ms": "31536000000", "cleanup.policy": "compact,delete"}}
        cluster = {"brokers": 5, "config": {"default.replication.factor": "3"}}
        self.assertEqual(self.read(STRIMZI), {"cluster": cluster, "topics": {"Events.V2": topic}})
        self.assertEqual(self.report["kafka"], "4.0.0")
        self.assertIn("render it first", self.refused(STRIMZI.replace("replicas: 2", "replicas: {{ .Values.n }}")))

    def test_described_topics_go_by_their_labels(self):
        old = {
            "partitions": 1,
            "replicas": 2,
            "config": {"cleanup.policy": "compact,delete", "min.insync.replicas": "2"},
        }
        new = {"partitions": 2, "replicas": 1, "config": {}}
        self.assertEqual(self.read(DESCRIBED), {"cluster": {"brokers": 4}, "topics": {"old": old, "new": new}})
        self.assertIn("wrapped", self.refused(DESCRIBED.replace(",min.insync", ",\nmin.insync")))


class AnyForm(FormTest):
    def test_the_way_of_saving_changes_nothing(self):
        for text in [BROKER, LIBRDKAFKA, SPRING, COMPOSE, STRIMZI, DESCRIBED]:
            plain = self.read(text)
            windows = text.replace("\n", "\r\n")
            for saved in [windows.encode("utf-8-sig"), windows.encode("utf-16"), text.rstrip().encode()]:
                with self.subTest(saved):
                    self.assertEqual(self.read(saved), plain)

    def test_a_file_without_kafka_settings_is_no_clean_bill(self):
        for text in [
            "",
            "# acks=all",
            "port=80\ndebug=true\nssl.enabled=true",
            "spring:\n  application:\n    name: a",
            "services:\n  web:\n    image: nginx",
        ]:
            with self.subTest(text):
                self.assertIn("no Kafka settings", self.refused(text))

    def test_no_secret_reaches_a_message(self):
        jaas = f'sasl.jaas.config=a.PlainLoginModule required \\\n  password="{SECRET}";\n'
        for text in [
            "acks=1\n" + jaas,
            "acks=1\n" + jaas.replace("\\", ""),
            "acks=1\\\n" + jaas,
            f"acks=1\nssl.key.password=\n{SECRET}\n",
            f"acks=1\nssl.keystore.key=-----BEGIN PRIVATE KEY-----\n{SECRET}==\n",
            f"acks=1\nsasl_password={SECRET}\n",
            f"db.password={SECRET}\nspring.kafka.producer.acks=${{db.password}}",
            f"spring.kafka.producer.acks=${{DB_PASSWORD:{SECRET}}}",
            f"spring:\n  kafka:\n    properties: {{ssl.key.password: a,{SECRET}}}",
            f'spring:\n  kafka:\n    jaas.options.password: "{SECRET}\n',
            f"services:\n  k:\n    image: apache/kafka\n    environment: [KAFKA_SSL_KEY_PASSWORD={SECRET}]",
        ]:
            with self.subTest(text):
                done = self.shell(f"klamm audit --read-only {self.write('settings', text)} 2>&1 || true")
                self.assertNotEqual(done.stdout, "")
                self.assertNotIn(SECRET, done.stdout)
