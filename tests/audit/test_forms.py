"""What `klamm audit` makes of properties, of variables, and of any file however it is saved. No fault is played."""

from audit_support import SECRET, AuditTest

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


NESTED = """\
spring:
  kafka:
    producer: {acks: 1}
"""


class Properties(AuditTest):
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

    def test_a_choice_that_kafka_takes_in_any_case(self):
        # A consumer's log prints this default in capitals.
        consumer = self.read("group.id=a\nshare.acquire.mode=BATCH_OPTIMIZED")["consumer"]
        self.assertEqual(consumer["share.acquire.mode"], "batch_optimized")

    def test_a_clients_file_may_say_how_its_program_creates_topics(self):
        text = "acks=1\nlinger.ms=1\nnum.partitions=2\nreplication.factor=1"
        self.assertEqual(self.read(text)["topics"], {"created": {"replicas": 1, "config": {}}})

    def test_a_feature_is_no_setting(self):
        self.assertEqual(self.read("node.id=1\neligible.leader.replicas.version=1"), {})
        self.assertIn("kafka-features", self.warnings)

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


class Placeholders(AuditTest):
    def test_one_takes_its_variable_or_else_its_default(self):
        text = "acks=${A:-0}\nretries=${R:4}\nmax.block.ms=${B-7}\nlinger.ms=1${C:+0}"
        self.assertEqual(
            self.read(text)["producer"], {"acks": "0", "retries": "4", "max.block.ms": "7", "linger.ms": "1"}
        )
        flags = ["--env", "A=", "--env", "R=5", "--env", "B=8", "--env", "B=9", "--env", "C=x"]
        self.assertEqual(
            self.read(text, *flags)["producer"], {"acks": "0", "retries": "5", "max.block.ms": "9", "linger.ms": "10"}
        )

    def test_one_that_can_turn_the_verdict_leaves_it_undecided(self):
        for value, name in {"${HOME}": "HOME", "$HOME": "HOME", "${env:HOME}": "HOME", "${my.acks}": "MY_ACKS"}.items():
            with self.subTest(value):
                message = self.refused(f"acks=1\nacks={value}\nlinger.ms=${{LINGER}}")
                self.assertIn("Undecided", message)
                self.assertIn(f"--env {name}=", message)
                self.assertNotIn("--env LINGER", message)
                self.assertEqual(self.read(f"acks={value}", "--env", f"{name}=0"), {"producer": {"acks": "0"}})

    def test_one_that_no_variable_fills_in_asks_for_none(self):
        for value in ["{{ home }}", "${file:/a:b}", "${DB_PASSWORD}"]:
            with self.subTest(value):
                message = self.refused(f"acks={value}", "--env", f"DB_PASSWORD={SECRET}")
                self.assertIn("render the file", message)
                self.assertNotIn("--env", message)

    def test_a_file_of_variables_is_read_as_compose_does(self):
        variables = """\
            # A remark
            export A = 'all' # another
            KEY="one
            A=0"
            TEN=10
            R="${TEN}0"
            B: ${L}0 # ms
            """
        flags = ["--env", "L=3", "--env-file", "given"]
        expected = {"acks": "all", "retries": "100", "max.block.ms": "30"}
        for saved in [variables, variables.replace("\n", "\r\n")]:
            self.save({"given": saved})
            self.assertEqual(self.read("acks=$A\nretries=$R\nmax.block.ms=$B", *flags)["producer"], expected)
        self.save({"given": f'A=1\nKEY="{SECRET}'})
        self.assertIn("given:2:1: this quote is not closed", self.refused("acks=$A", *flags))
        self.assertIn("expected NAME=VALUE", self.refused("acks=$A", "--env", SECRET))


class AnyForm(AuditTest):
    def test_the_way_of_saving_changes_nothing(self):
        for text in [BROKER, LIBRDKAFKA, NESTED]:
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
