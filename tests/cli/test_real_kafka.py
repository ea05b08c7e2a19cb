"""What --real-kafka finds and refuses before any broker starts. The jars are empty, and no Java runs."""

import json
import os

from support import KlammTest

# The reader's last refusal: whatever gets this far has had its release, Java and settings accepted.
NO_TARGET = ["--set", "nobody:acks=1"]
NEVER_UP = "{cluster: {config: {controller.quorum.fetch.timeout.ms: 1}}, topics: {a: {}}, network: {latency: 20s}}"


class FakeKafkaTest(KlammTest):
    def setUp(self):
        super().setUp()
        self.env = {**os.environ, "JAVA_HOME": str(self.jdk("jdk", "17.0.2"))}
        self.write("plain.yaml", "producers: {shop: {topic: orders, count: 1}}")

    def jdk(self, name, version, runtime="."):
        java = self.folder / name / runtime / "bin/java"
        java.parent.mkdir(parents=True)
        java.touch(0o755)
        if version:
            (self.folder / name / "release").write_text(f'JAVA_VERSION_DATE="2022"\nJAVA_VERSION="{version}"\n')
        return self.folder / name

    def jars(self, folder, *names):
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        for name in names:
            (self.folder / folder / name).touch()
        return folder

    def kafka(self, version, folder=None):
        return self.jars(folder or version, f"kafka_2.13-{version}.jar", f"kafka-clients-{version}.jar")

    def refused(self, folder, *flags, text=None, command="run"):
        file = self.write("given.yaml", text) if text else "plain.yaml"
        return self.klamm(command, file, "--real-kafka", folder, *flags, status=2, env=self.env).stderr

    def assert_accepted(self, folder, text=None):
        self.assertRegex(self.refused(folder, *NO_TARGET, text=text), r"^--set: \S+ has no target 'nobody'")


class Folders(FakeKafkaTest):
    def test_a_release_or_its_jars_will_do(self):
        self.kafka("4.2.1", "release/libs")
        others = [f"kafka_2.13-4.2.1-{kind}.jar" for kind in ("sources", "test", "test-sources", "javadoc")]
        self.jars("release/libs", *others, "kafka_2.13-4.2.1.jar.asc", "._kafka_2.13-4.2.1.jar", "kafka_2.jar")
        self.assert_accepted("release")
        self.assert_accepted("release/libs/")

    def test_the_version_is_that_of_the_jars_without_a_vendors_suffix(self):
        for build, version in {"3.0.1.acme-00002": "3.0.1", "3.1.0-SNAPSHOT": "3.1.0", "2.8.7": "2.8.7"}.items():
            message = self.refused(self.kafka(build), text='kafka: "4.2"\ncluster: {mode: kraft}')
            self.assertIn("given.yaml:2:17: mode: real brokers run under KRaft from Kafka 3.3 on", message)
            self.assertIn(f"these are {version};", message)

    def test_what_is_not_one_whole_release_is_refused(self):
        self.kafka("3.9.1", "two")
        cases = {
            "absent": "cannot read absent: No such file",
            self.write("kafka.tgz", ""): "unpack the release",
            f"{self.kafka('4.2.0')}/kafka_2.13-4.2.0.jar": "name the folder that holds",
            self.jars("other", "guava.jar", "kafka_2.13-4.2.1-sources.jar"): "is not Apache Kafka",
            self.kafka("4.2.1", "two"): "has both kafka_2.13-3.9.1.jar and kafka_2.13-4.2.1.jar",
            self.jars("part", "kafka_2.13-4.2.1.jar", "kafka-clients-3.9.1.jar"): "lacks kafka-clients-4.2.1.jar",
            self.jars(self.kafka("4.1.0"), "kafka-clients-3.9.1.jar"): "and kafka-clients-3.9.1.jar; keep one",
            self.kafka("4.2.1", "a:b"): "because of its ':'",
            self.jars(self.kafka("4.0.0"), "c:d.jar"): "because of its ':'",
            self.kafka("2.7.2"): "holds Kafka 2.7.2, and Klamm runs Apache Kafka 2.8 to 4.",
            self.kafka("9.0.0"): "holds Kafka 9.0.0",
            self.kafka("next"): "holds Kafka next",
            self.kafka("7.5.0-ccs"): "Confluent numbers its builds otherwise",
        }
        for folder, words in cases.items():
            with self.subTest(folder):
                self.assertRegex(message := self.refused(folder), "^--real-kafka: ")
                self.assertIn(words, message)


class Java(FakeKafkaTest):
    def test_each_release_has_its_least_java(self):
        self.env["JAVA_HOME"] = str(self.jdk("eleven", "11.0.2"))
        message = self.refused(self.kafka("4.0.0"))
        self.assertIn("calls itself Java 11.0.2. Kafka 4.0.0 needs Java 17 or later; set JAVA_HOME", message)
        self.env["JAVA_HOME"] = str(self.jdk("eight", "1.8.0_292"))
        self.assert_accepted(self.kafka("3.9.1"))
        self.env["JAVA_HOME"] = str(self.jdk("seven", "1.7.0_80", "jre") / "jre")
        self.assertIn("needs Java 8 or later", self.refused("3.9.1"))

    def test_one_that_does_not_state_its_version_is_left_to_the_start(self):
        self.env["JAVA_HOME"] = str(self.jdk("shim", None))
        self.assert_accepted(self.kafka("4.2.1"))

    def test_the_path_is_followed_through_links_unless_there_is_a_java_home(self):
        (self.folder / "links").mkdir()
        (self.folder / "links/java").symlink_to(self.jdk("eleven", "11") / "bin/java")
        self.env["PATH"] = str(self.folder / "links")
        self.assert_accepted(self.kafka("4.2.1"))
        self.env["JAVA_HOME"] = "absent"
        self.assertIn("JAVA_HOME is absent, which has no bin/java", self.refused("4.2.1"))
        self.env["JAVA_HOME"] = ""
        self.assertIn("eleven/bin/java is too old", self.refused("4.2.1"))
        self.env["PATH"] = str(self.folder)
        self.assertIn("'java' is not in $PATH. Kafka 4.2.1 needs Java 17", self.refused("4.2.1"))


class Refusals(FakeKafkaTest):
    def setUp(self):
        super().setUp()
        self.kafka("3.9.1")

    def test_bugs_and_another_release(self):
        for command in ("run", "fuzz", "confirm"):
            message = self.refused("3.9.1", text="bugs: {KIP-101: true}", command=command)
            self.assertIn("given.yaml:1:8: KIP-101 cannot be switched on real brokers", message)
        self.assertIn("--bug: KIP-279 cannot be switched", self.refused("3.9.1", "--bug", "kip-279=off"))
        self.assertIn("--kafka: with --real-kafka the release is", self.refused("3.9.1", "--kafka", "3.9"))

    def test_zookeeper_is_one_host_in_place_of_the_controllers(self):
        cluster = "cluster: {mode: zookeeper}\n"
        self.assert_accepted("3.9.1", cluster + "steps: [{kill: zookeeper}, {kill: controller}, {kill: controllers}]")
        self.assert_accepted(self.kafka("2.8.0"), "clusters: {a: {controllers: 1}}\nsteps: [{kill: a/zookeeper}]")
        for rest in ("steps: [{kill: controller-1}]", "expect: {controller-1.exits: 0}"):
            message = self.refused("3.9.1", text=cluster + rest)
            self.assertRegex(message, r"given.yaml:2:\d+: .*has no 'controller-1'; name 'zookeeper'")
        for count in ("3", "combined"):
            message = self.refused("2.8.0", text=f"cluster: {{controllers: {count}}}")
            self.assertIn("given.yaml:1:24: controllers: real Kafka 2.8.0 under ZooKeeper has one host", message)
        self.assertIn("unknown target 'zookeeper'", self.refused("3.9.1", text="steps: [{kill: zookeeper}]"))
        self.assertIn("no such mode", self.refused(self.kafka("4.0.0"), text=cluster))

    def test_tiered_storage(self):
        message = self.refused("3.9.1", text="cluster: {config: {remote.log.storage.system.enable: true}}")
        self.assertRegex(message, r"^given.yaml:1:\d+: .*real brokers cannot have tiered storage")

    def test_settings_that_klamm_owns(self):
        for name in (
            *("listeners", "advertised.listeners", "listener.name.a.b", "node.id", "broker.id", "process.roles"),
            *("controller.quorum.voters", "controller.quorum.bootstrap.servers", "zookeeper.connect"),
            *("metadata.log.dir", "ssl.keystore.location", "sasl.jaas.config", "security.inter.broker.protocol"),
            *("config.providers", "remote.log.storage.manager.class.path"),
        ):
            with self.subTest(name):
                message = self.refused("3.9.1", text=f"cluster: {{config: {{{name}: x}}}}")
                self.assertRegex(message, r"^given.yaml:1:20: .* cannot be set on real brokers")
        message = self.refused("3.9.1", text="cluster: {config: {authorizer.class.name: x}}")
        self.assertRegex(message, r"^given.yaml:1:43: .* cannot be set on real brokers")
        self.assertIn("--set: 'node.id' cannot be set", self.refused("3.9.1", "--set", "cluster:node.id=4"))
        self.assertIn("line break", self.refused("3.9.1", "--set", "cluster:broker.rack=a\nnode.id=4"))
        self.assertNotIn("hunter2", message := self.refused("3.9.1", "--set", "cluster:confluent.password=hunter2"))
        self.assertIn("is a secret", message)

    def test_programs_still_need_consent(self):
        self.assertIn("--allow-exec", self.refused("3.9.1", text="programs: {shop: {run: [cat]}}"))

    def test_only_three_commands_take_the_flag(self):
        for command in ("serve", "audit", "diff"):
            self.assertIn("unknown flag '--real-kafka'", self.refused("3.9.1", command=command))
        self.assertIn("with --real-kafka", self.refusal("confirm", "plain.yaml"))
        script = self.klamm("completion", "bash").stdout
        for command in ("run", "fuzz", "confirm"):
            self.assertIn(f"'{command} --real-kafka '*) offered='' files=1", script)


class Starts(FakeKafkaTest):
    def test_a_cluster_that_never_starts_is_bad_input_and_no_finding(self):
        for command in ("run", "fuzz", "confirm"):
            self.assertIn("given.yaml:1:", self.refused(self.kafka("3.9.1"), text=NEVER_UP, command=command))
        self.assertNotIn("klamm-out", self.files())


class StoredShards(FakeKafkaTest):
    def test_merge_names_the_release_and_replays_on_it(self):
        self.write("fails.yaml", "expect: {acked: 1}")
        self.klamm("fuzz", "fails.yaml", "--seeds", "1", "--out", "shard", status=1)
        stored = self.folder / "shard/result.json"
        self.assertNotIn("real_kafka", shard := json.loads(stored.read_text()))
        stored.write_text(json.dumps(shard | {"real_kafka": "4.2.1", "real_kafka_folder": "my <kafka>"}))
        text = self.klamm("merge", "shard", "--json=all.json", "--junit=all.xml", "--html=all.html", status=1).stdout
        for report in (text, (self.folder / "all.xml").read_text(), (self.folder / "all.html").read_text()):
            self.assertIn("fails on real Kafka 4.2.1", report)
        self.assertIn("fails-acked-1.yaml --real-kafka 'my <kafka>'\n", text)
        self.assertEqual(json.loads((self.folder / "all.json").read_text())["real_kafka"], "4.2.1")
