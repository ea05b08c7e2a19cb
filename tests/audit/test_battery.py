"""The audit's verdicts, and that each risk and each piece of advice is a run that anyone can repeat."""

import json
import xml.etree.ElementTree

from support import KlammTest
from test_docs import blocks

SAFE_PRODUCER = "acks=all\nenable.idempotence=true\ndelivery.timeout.ms=90000\n"
SAFE_CONSUMER = "group.id=a\nenable.auto.commit=false\nauto.offset.reset=earliest\n"


def described(name, replicas, configs=""):
    return f"Topic: {name}\tPartitionCount: 4\tReplicationFactor: {replicas}\tConfigs: {configs}\n"


class Battery(KlammTest):
    def audit(self, *texts, flags=(), status):
        names = [self.write(f"file-{index}", text) for index, text in enumerate(texts)]
        self.report = json.loads(self.klamm("audit", *names, "--json", "-", *flags, status=status).stdout)
        return {(risk["fault"], risk["kind"]): risk for risk in self.report["risks"]}

    def assert_replays(self, risk, advice):
        self.assertIn(advice, risk["advice"])
        self.assertEqual(self.result(risk["file"])["counts"][risk["kind"]], risk["count"])
        self.assertGreater(risk["count"], 0)
        self.assertEqual(self.result(risk["file"], "--fixed")["counts"][risk["kind"]], 0)

    def test_safe_settings_pass_and_still_hear_what_code_must_see_to(self):
        texts = [SAFE_PRODUCER, SAFE_CONSUMER, described("orders", 3, "min.insync.replicas=2")]
        risks = self.audit(*texts, flags=["--client", "java 4.2"], status=0)
        self.assertEqual([key for key in risks if key[1] in ("lost", "skipped", "duplicated", "reordered")], [])
        self.assert_replays(risks["producer-kill", "dropped"], "outbox")
        self.assert_replays(risks["consumer-kill", "reprocessed"], "same transaction")
        self.assert_replays(risks["long-outage", "dropped"], "delivery.timeout.ms=")
        [outage] = self.report["outages"]
        self.assertTrue(80 <= outage["survived_seconds"] < 90 < outage["too_long_seconds"] <= 100, outage)

    def test_a_default_that_changed_gives_a_verdict_for_each_client(self):
        risks = self.audit("linger.ms=10\ndelivery.timeout.ms=90000", flags=["--junit", "r.xml"], status=1)
        self.assertEqual(self.report["clients"], {"java 2.8": False, "java 4.2": True})
        self.assert_replays(risks["leader-kill", "lost"], "Set acks=all on the producer.")
        self.assert_replays(risks["answer-lost", "duplicated"], "enable.idempotence=true")
        self.assert_replays(risks["batch-refused", "reordered"], "enable.idempotence=true")
        failed = [
            case
            for case in xml.etree.ElementTree.parse(self.folder / "r.xml").iter("testcase")
            if case.find("failure") is not None
        ]
        self.assertEqual(len(failed), len({fault for (fault, _), risk in risks.items() if risk["fails"]}))

    def test_one_replica_fails_unless_loss_is_not_asked_about(self):
        texts = [described("a", 1, "retention.ms=2592000000") + described("<b>\x1b", 1, "retention.ms=-1")]
        risks = self.audit(*texts, flags=["--outage", "15s"], status=1)
        self.assert_replays(risks["leader-power_off", "lost"], "3 replicas")
        self.assertEqual(risks["leader-wipe", "lost"]["topics"], ["a", "<b>\x1b"])
        text = self.klamm("audit", "file-0", "--outage", "15s", "--fail-on", "duplicated").stdout
        self.assertIn("<b>\\x1b", text)

    def test_what_needs_two_faults_or_days_is_listed_without_failing(self):
        topics = described("orders", 3, "unclean.leader.election.enable=true,retention.ms=86400000")
        risks = self.audit(topics, flags=["--outage", "20s"], status=0)
        self.assert_replays(risks["shrunken-isr-wipe", "lost"], "min.insync.replicas=2")
        self.assert_replays(risks["shrunken-isr-kill", "lost"], "unclean.leader.election.enable=false")
        self.assert_replays(risks["consumer-away", "skipped"], "retention.ms=")

    def test_settings_that_cannot_work_fail_without_a_fault(self):
        risks = self.audit("default.replication.factor=1\nmin.insync.replicas=2", flags=["--kafka", "3.6"], status=1)
        self.assertEqual(self.report["faults"], ["none"])
        self.assert_replays(risks["none", "dropped"], "3 replicas")

    def test_defaults_that_the_files_do_not_show(self):
        def compose(image, copies, variables, **others):
            brokers = {"image": image, "scale": copies, "environment": variables}
            return json.dumps({"services": {"kafka": brokers, **others}})

        flags = ["--outage", "15s", "--fail-on", "lost,skipped,reprocessed"]
        risks = self.audit(compose("apache/kafka:3.9.0", 1, ["KAFKA_NODE_ID=1"]), status=1)
        self.assert_replays(risks["none", "unprocessed"], "3 brokers")
        variables = ["KAFKA_CFG_DEFAULT_REPLICATION_FACTOR=3"]
        risks = self.audit(compose("bitnami/kafka:3.6.1", 3, variables), flags=flags, status=1)
        self.assert_replays(risks["coordinator-wipe", "skipped"], "__consumer_offsets")
        voter = {"image": "apache/kafka:3.9.0", "environment": ["KAFKA_PROCESS_ROLES=controller"]}
        text = compose("apache/kafka:3.9.0", 3, ["KAFKA_DEFAULT_REPLICATION_FACTOR=3"], voter=voter)
        self.assertEqual(self.audit(text, flags=flags, status=1)["leader-wipe", "lost"]["topics"], ["created"])

    def test_strimzis_storage_and_metadata_version(self):
        kafka = {"version": "4.1.0", "metadataVersion": "4.0-IV3", "replicas": 3, "storage": {"type": "ephemeral"}}
        spec = {"kafka": {**kafka, "config": {"default.replication.factor": 3}}}
        text = json.dumps({"apiVersion": "kafka.strimzi.io/v1", "kind": "Kafka", "spec": spec})
        file = self.audit(text, flags=["--outage", "15s"], status=0)["shrunken-isr-wipe", "lost"]["file"]
        scenario = (self.folder / file).read_text()
        self.assertIn("wipe: [broker-2, broker-3]", scenario)
        self.assertIn("metadata.version: 4.0-IV3", scenario)

    def test_librdkafka_commits_what_is_not_finished(self):
        risks = self.audit(
            "group.id=a\nauto.offset.reset=earliest\nfetch.wait.max.ms=500", flags=["--outage", "15s"], status=1
        )
        self.assert_replays(risks["consumer-kill", "skipped"], "commit after the work")

    def test_bad_flags_leave_nothing_behind(self):
        name = self.write("p", "acks=1")
        for arguments, cause in {
            "": "name the files",
            "missing": "cannot read",
            "p --env a": "NAME=VALUE",
            "p --sarif p": "overwrite",
            "/dev/zero": "limit",
            "p --client go": "java 2.8",
            "p --client java2.10": "unknown Kafka release",
            "p --fail-on lots": "did you mean 'lost'",
            "p --fail-on sent": "unknown value",
            "p --outage 2h": "limit",
            "p --json p": "overwrite",
            "p --out p": "cannot write",
        }.items():
            with self.subTest(arguments):
                self.assertIn(cause, self.refusal("audit", *arguments.split()))
        self.assertEqual(self.files(), [name])

    def test_the_docs_commands_succeed(self):
        audit, diff = blocks("audit.md", "sh")
        self.assertIn("a single fault costs records", self.shell(audit).stdout)
        self.assertIn("enable.idempotence", self.shell(diff).stdout)


class Diff(KlammTest):
    def diff(self, *arguments):
        return json.loads(self.klamm("diff", "retry-reordering", *arguments, "--seeds", "2", "--json", "-").stdout)

    def test_lists_defaults_rules_and_counts(self):
        diff = self.diff("--kafka", "2.8", "--kafka", "4.2")
        defaults = {(each["of"], each["name"]): each["values"] for each in diff["defaults"]}
        self.assertEqual(defaults["producer", "enable.idempotence"], ["false", "true"])
        self.assertEqual(defaults["broker", "zookeeper.session.timeout.ms"], ["18000", None])
        self.assertNotIn(("producer", "acks"), defaults)  # the scenario states it
        self.assertNotIn(("consumer", "session.timeout.ms"), defaults)  # it has no consumer
        rules = {each["name"]: each for each in diff["rules"]}
        self.assertEqual(rules["zookeeper"]["values"], [True, False])
        self.assertRegex(rules["eligible_leader_replicas"]["about"], r"^4\.1, bug KIP-966\. .* stated\.$")
        self.assertNotIn("delivery_timeout", rules)
        before, after = next(each["values"] for each in diff["counts"] if each["name"] == "reordered")
        self.assertTrue(before["min"] > 0 == after["max"])
        self.assertEqual(diff["seeds_passed"], [2, 0])

    def test_a_release_does_not_differ_from_itself(self):
        diff = self.diff("--kafka", "3.9", "--kafka", "3.9")
        self.assertEqual(diff["counts"] + diff["defaults"] + diff["rules"], [])
        self.assertIn("two releases", self.refusal("diff", "retry-reordering", "--kafka", "3.9"))
