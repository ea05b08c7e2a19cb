"""Verdicts on frameworks, and their advice pasted into their files."""

from audit_support import AuditTest

NEWEST = ("--client", "java 4.2")


class FrameworkVerdicts(AuditTest):
    def test_streams_with_exactly_once_passes(self):
        text = "bootstrap.servers=a:1\napplication.id=sums\nprocessing.guarantee=exactly_once_v2\n"
        risks = self.verdict(*self.save({"sums.properties": text}), status=0)
        self.assertNotIn(("consumer-kill", "reprocessed"), risks)

    def test_a_mirror_with_one_replica_fails(self):
        files = self.save({"mm2.properties": "clusters=a,b\na->b.enabled=true\nreplication.factor=1\n"})
        edits = self.assert_advice_pastes(*files, *NEWEST)
        self.assertEqual([edit["text"] for edit in edits], ["replication.factor=3"])

    def test_a_connector_is_mended_in_its_json(self):
        text = '{"name": "a", "config": {\n  "connector.class": "Source",\n  "producer.override.acks": 1\n}}\n'
        edits = self.assert_advice_pastes(*self.save({"a.json": text}), *NEWEST)
        self.assertEqual([edit["text"] for edit in edits], ['"producer.override.acks": "all"'])

    def test_a_channel_loses_records_by_default_and_skips_them_with_auto_commit(self):
        text = """
            mp:
              messaging:
                outgoing:
                  bills:
                    topic: bills
                incoming:
                  carts:
                    enable: {auto: {commit: true}}
            """
        edits = self.assert_advice_pastes(*self.save({"application.yaml": text}), *NEWEST)
        self.assertEqual([edit["text"] for edit in edits], ["acks: all"])
        self.assertIn(("consumer-kill", "skipped"), {(risk["fault"], risk["kind"]) for risk in self.report["risks"]})
