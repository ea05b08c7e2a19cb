"""Faults on Spring's clients, and advice in Spring's keys."""

from audit_support import AuditTest

JAVA = ("--client", "java 3.9")


class Spring(AuditTest):
    def test_advice_goes_to_the_file_that_wins(self):
        files = {
            "application.yml": "spring:\n  config.import: more.yml\n  kafka:\n    producer:\n      acks: 0\n",
            "more.yml": "spring:\n  kafka:\n    producer:\n      acks: ${ACKS:1}\n",
        }
        edits = self.assert_advice_pastes(self.save(files)[0], *JAVA)
        self.assertEqual({edit["file"] for edit in edits}, {"more.yml"})

    def test_the_binder_waits_only_for_the_leader_unless_it_is_told(self):
        text = "spring.cloud.stream:\n  bindings.ship-out-0.destination: a\n  kafka:\n    binder:\n      brokers: k\n"
        self.assert_advice_pastes(*self.save({"application.yml": text}), *JAVA)

    def test_a_new_group_at_each_start_skips_what_came_in_between(self):
        for text in [
            "spring.cloud.stream.bindings.bill-in-0.destination=a",
            "spring.kafka.consumer.group-id=a-${random.uuid}",
        ]:
            risks = self.verdict(*self.save({"a.properties": "spring.kafka.client-id=a\n" + text}), *JAVA, status=1)
            self.assertIn(("consumer-stop", "skipped"), risks)
            self.assertNotIn(("none", "skipped"), risks)

    def test_what_a_record_that_throws_costs(self):
        def cost(keys):
            files = self.save({"application.yml": f"spring.kafka: {{consumer.auto-offset-reset: earliest, {keys}}}"})
            risks = self.verdict(*files, *JAVA, status=0)
            return sum(risk["count"] for (fault, _), risk in risks.items() if fault == "record-throws")

        self.assertGreater(cost("listener.type: batch"), 1)
        self.assertEqual(cost("retry.topic.enabled: true"), 0)
