"""The audit gives no verdict on what it half understood: it reads it rightly, or names it with status 2."""

from audit_support import AuditTest

SAFE = "acks=all\nenable.idempotence=true\n"
LOG = "start-up log"
CLUSTER = "kafka-configs --describe --all"

FOREIGN = {
    ("Micronaut", LOG): ["kafka:\n  producers:\n    default: {acks: 0}"],
    ("Camel", LOG): ["camel.component.kafka.request-required-acks=0"],
    ("HOCON", LOG): ["producer {\n  acks = 0\n}\nother {\n  acks = all\n}"],
    ("a script", LOG): ["#!/bin/sh\nlinger.ms=1"],
    ("Terraform", CLUSTER): [
        'resource "x" "y" {\n  p = <<E\nmin.insync.replicas = 2\nE\n}',
        '{"resource": {"kafka_topic": 1}}',
    ],
    ("Helm values", "helm template"): ["broker:\n  replicaCount: 3", "kafka:\n  image: {tag: 3.9.0}\n  replicas: 3"],
}


class Refused(AuditTest):
    def assert_refused(self, text, *causes):
        with self.subTest(text):
            names = self.save({"file": text, "safe.properties": SAFE})
            message = self.refusal("audit", *names, "--json", "r.json", "--sarif", "r.sarif")
            for cause in causes:
                self.assertIn(cause, message)
            self.assertEqual(self.files(), names)

    def test_a_form_that_is_not_read_is_named_with_what_to_give_instead(self):
        for causes, texts in FOREIGN.items():
            for text in texts:
                self.assert_refused(text, *causes)

    def test_a_files_name_can_tell_its_form(self):
        for name, form in {"a.tfvars": "Terraform", "values.yaml": "Helm", "a.py": "code"}.items():
            with self.subTest(name):
                self.assertIn(form, self.refused("acks: all", name=name))

    def test_a_setting_that_no_reader_takes(self):
        for text, cause in [
            (SAFE + "producer.retries=0", "file:3:1: 'producer.retries'"),
            (SAFE + "max_poll_interval_ms=1", "'max_poll_interval_ms'"),
            (SAFE + "min.insync.replicas=1", "not for the same program"),
            ("[a]\nacks=0\n[b]\nacks=all", "sections"),
            ('{"Kafka": {"EnableAutoCommit": true}}', "'Kafka.EnableAutoCommit'"),
            ("node.id=1\noffsets.commit.required.acks=1", "offsets.commit.required.acks"),
        ]:
            self.assert_refused(text, cause)

    def test_files_that_disagree(self):
        names = [self.write(f"{count}.properties", f"node.id=1\nmin.insync.replicas={count}") for count in (2, 1)]
        self.assertIn("cannot tell which is in effect", self.refusal("audit", *names))

    def test_what_is_no_setting_raises_no_doubt(self):
        for text in ["topic=orders\nhttp.retries=3\nlinger.ms=${LINGER}", "key.serializer=a\nmin.insync.replicas=2"]:
            with self.subTest(text):
                self.assertEqual(self.read(SAFE + text)["producer"]["acks"], "all")
