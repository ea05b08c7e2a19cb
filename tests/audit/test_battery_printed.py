"""Verdicts on logs and on the output of Kafka's tools, and the advice for them."""

from audit_support import AuditTest
from printed_support import described_cluster, entry, producer, record


class Verdicts(AuditTest):
    def edits(self, text):
        risk = self.verdict(*self.save({"printed.txt": text}), status=1)["leader-wipe", "lost"]
        return [(edit["kind"], edit["line"], edit["text"]) for edit in risk["edits"]]

    def test_a_log_of_a_safe_producer_passes(self):
        self.verdict(*self.save({"app.log": producer({})}), status=0)

    def test_advice_for_a_log_points_at_the_printed_line(self):
        self.assertIn(("elsewhere", 3, "acks=all"), self.edits(record("Starting") + producer()))

    def test_advice_for_all_brokers_is_one_command(self):
        files = self.save({"printed.txt": described_cluster({"default.replication.factor": 3})})
        (edit,) = self.verdict(*files, status=0)["shrunken-isr-wipe", "lost"]["edits"]
        self.assertEqual(edit["kind"], "run")
        self.assertIn("--alter --entity-type brokers --entity-default --add-config min.insync.replicas=2", edit["text"])

    def test_a_topic_that_may_have_one_replica_can_fail_but_not_pass(self):
        topic = "All configs for topic a are:\n" + entry("min.insync.replicas", 1)
        self.assertIn("kafka-topics --describe", self.refused(topic, "--outage", "15s"))
        self.verdict(*self.save({"topic.txt": topic, "producer.properties": "acks=1"}), status=1)

    def test_replicas_take_a_reassignment(self):
        edits = self.edits("Topic: orders\tPartitionCount: 1\tReplicationFactor: 1\tConfigs: \n")
        self.assertTrue(any(kind == "elsewhere" and "kafka-reassign-partitions" in text for kind, _, text in edits))
